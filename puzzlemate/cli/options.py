"""Options and output that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from puzzlemate.settings import Settings, load_settings

progress = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
"""For everything but results, which alone go to standard output."""

Config = Annotated[Path | None, typer.Option("--config", help="A TOML file of settings, or a shipped one: paper.")]
Reference = Annotated[Path, typer.Option("--reference", help="The finished picture, or a photo of the box.")]
GridText = Annotated[str | None, typer.Option("--grid", metavar="ROWSxCOLS", help="How the puzzle is cut, as 6x8.")]
AssistantFlag = Annotated[str | None, typer.Option("--assistant", help="local, mllm or grounded.")]
ModelFlag = Annotated[str | None, typer.Option("--model", help="openai/ID, gemini/ID, anthropic/ID or compatible/ID.")]
BaseUrl = Annotated[str | None, typer.Option("--base-url", help="The model server's address.")]
JsonLines = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def settings_from(
    config: Path | None,
    assistant: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    **sections: dict[str, Any],
) -> Settings:
    return load_settings(config, {"assistant": {"name": assistant, "model": model, "base_url": base_url}, **sections})
