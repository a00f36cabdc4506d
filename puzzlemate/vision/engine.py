"""The engine's front door."""

from collections.abc import Sequence

from puzzlemate.errors import BadInputError
from puzzlemate.media import Attention, Grid, Image
from puzzlemate.vision import window
from puzzlemate.vision.matching import Matcher
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.report import state_of
from puzzlemate.vision.scene import search
from puzzlemate.vision.state import PuzzleState


class Engine:
    """Prepares a reference once and keeps nothing else, so several threads can share it."""

    def __init__(self, reference: Image, grid: Grid | None) -> None:
        self.grid = grid
        self._matcher = Matcher.of(Reference(reference, grid))

    def look(self, photo: Image) -> PuzzleState:
        return state_of(search(Photo(photo), self._matcher), self._matcher.reference)

    def watch(
        self, frames: Sequence[Image], attention: Sequence[Attention] = (), previous: PuzzleState | None = None
    ) -> PuzzleState:
        """The state over a window of frames, oldest first, each with its entry in `attention` if there are any.

        `previous` is the state at the last question, from which hidden cells are recalled.
        """
        if not frames:
            raise BadInputError("There are no frames to look at. Check that the camera is sending pictures.")
        return window.watch(self._matcher, [Photo(frame) for frame in frames], attention, previous)
