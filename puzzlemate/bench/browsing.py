"""Runs and results for the web app, kept in memory until their files change."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from puzzlemate.bench.files import signature
from puzzlemate.bench.ratings import RATINGS_FILE
from puzzlemate.bench.report.tables import CellKey
from puzzlemate.bench.results import CAMERA_DIFFERENCE, COUNTS, Results, metric_name, score_runs
from puzzlemate.bench.runs import INFO_FILE, REPLIES_FILE, Run
from puzzlemate.bench.seven.rating import RatingQueue
from puzzlemate.bench.suite import Scored


def open_run(folder: Path) -> Run:
    return _run(folder, (signature(folder / INFO_FILE), signature(folder / REPLIES_FILE)))


def results_of(runs: Sequence[Run], published: bool) -> list[Results]:
    return _results(tuple(runs), published, tuple(signature(run.folder / RATINGS_FILE) for run in runs))


def queue_of(runs: Sequence[Run]) -> RatingQueue:
    return _queue(tuple(runs))


def behind(results: Results, cell: CellKey) -> list[tuple[Scored, float | None]]:
    """The replies that a cell sums up, each with its own value of the metric. Those of a pair come together."""
    metric, is_difference, _ = cell.metric.partition("_difference")
    cameras = ("aria", "gopro") if cell.camera == CAMERA_DIFFERENCE else (cell.camera,)
    scores = [
        scored
        for scored in results.measured.get(cell.assistant, [])
        if scored.question.camera in cameras and cell.task in (scored.score.task, "overall")
    ]
    condition = next((c for s in scores if (c := s.score.condition) and metric.endswith(f"_{c}")), "")
    conditions = (condition, "") if is_difference and len(cameras) == 1 else (condition,)
    outcomes = [outcome for outcome, name in COUNTS.items() if metric_name(name, condition) == metric]
    return [
        (scored, scored.score.values.get(metric.removesuffix(f"_{condition}")))
        for scored in sorted(scores, key=lambda scored: scored.question.pair or scored.question.id)
        if scored.score.condition in conditions and scored.score.outcome in (outcomes or [scored.score.outcome])
    ]


@lru_cache(maxsize=64)
def _run(folder: Path, _signatures: object) -> Run:
    return Run(folder)


@lru_cache(maxsize=4)
def _results(runs: tuple[Run, ...], published: bool, _signatures: object) -> list[Results]:
    return score_runs(runs, published=published)


@lru_cache(maxsize=4)
def _queue(runs: tuple[Run, ...]) -> RatingQueue:
    return RatingQueue(runs)
