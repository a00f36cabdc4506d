"""The suite's flags, and which assistant takes which."""

from typing import Annotated

from pydantic import Field

from puzzlemate.bench.suite import Options
from puzzlemate.bench.suites.saw.dataset import Task
from puzzlemate.bench.suites.saw.video import MAX_FRAMES, Sampling
from puzzlemate.errors import BadInputError

ASSISTANTS = {"mllm": True, "blind": True, "socratic": True, "random": False, "frequent": False}
WATCHING = ("mllm", "socratic")
_DEFAULT_SAMPLING = Sampling(2, "fps")
_TAKEN_BY = {
    "fps": WATCHING,
    "frames": WATCHING,
    "extractor": (*WATCHING, "blind"),
    "captioner": ("socratic",),
    "without_video": ("blind", "random", "frequent"),
    "seed": ("random",),
}


class SawOptions(Options):
    # A finished run can be given more steps of a sweep, or an extractor, without asking anything twice.
    selecting = frozenset({"saw_task", "fps", "frames", "extractor", "without_video"})

    saw_task: list[Task] = Field(default_factory=list)
    """Only this task, such as shape; may be repeated."""
    fps: list[Annotated[float, Field(ge=0.01, le=60)]] = Field(default_factory=list)
    """Frames a second, 2 by default. Repeat it for a sweep."""
    frames: list[Annotated[int, Field(ge=1, le=MAX_FRAMES)]] = Field(default_factory=list)
    """This many frames, evenly spaced over each video. Repeat it for a sweep."""
    extractor: str | None = None
    """A model that reads the choice out of replies that the rules cannot parse."""
    captioner: str | None = None
    """For --assistant socratic: the model that describes the video, if not --model itself."""
    without_video: bool = False
    """For blind, random and frequent: also ask the questions whose video is missing."""
    seed: int = 0
    """For --assistant random."""

    def check(self, assistant: str) -> None:
        for name, assistants in _TAKEN_BY.items():
            if getattr(self, name) and assistant not in assistants:
                flag = name.replace("_", "-")
                raise BadInputError(f"--{flag} is for {' or '.join(assistants)}, not {assistant}. Leave it out.")

    def samplings(self) -> list[Sampling]:
        given = [*(Sampling(rate, "fps") for rate in self.fps), *(Sampling(n, "frames") for n in self.frames)]
        return list({str(sampling): sampling for sampling in given}.values()) or [_DEFAULT_SAMPLING]
