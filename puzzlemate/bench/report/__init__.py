"""One set of results in each format."""

from collections.abc import Sequence
from typing import Literal

from puzzlemate.bench.report.documents import as_html, as_latex, as_text
from puzzlemate.bench.report.tidy import as_csv, as_json
from puzzlemate.bench.results import Results

Format = Literal["table", "json", "csv", "latex", "html"]


def render_report(results: Sequence[Results], kind: Format) -> str:
    return {"table": as_text, "json": as_json, "csv": as_csv, "latex": as_latex, "html": as_html}[kind](results)
