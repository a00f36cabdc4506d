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
from puzzlemate.vision.sighting import Sighting
from puzzlemate.vision.state import PuzzleState


class Engine:
    """Prepares a reference once and keeps nothing else, so several threads can share it."""

    def __init__(self, reference: Image, grid: Grid | None) -> None:
        self.grid = grid
        self._matcher = Matcher.of(Reference(reference, grid))

    def look(self, photo: Image) -> PuzzleState:
        return state_of(search(Photo(photo), self._matcher), self._matcher.reference)

    def glance(self, frames: Sequence[Image], earlier: Sighting | None = None) -> Sighting:
        """The costly part of `watch`, which can be done while the question is still being asked."""
        return window.glance(self._matcher, _photos(frames), earlier)

    def watch(
        self,
        frames: Sequence[Image],
        attention: Sequence[Attention] = (),
        previous: PuzzleState | None = None,
        earlier: Sighting | None = None,
    ) -> PuzzleState:
        """The state over a window of frames, oldest first, each with its entry in `attention` if there are any.

        `previous` is the state at the last question, from which hidden cells are recalled.
        `earlier` is a glance from this question. It saves the search if nothing on the table has changed since, and
        otherwise serves as the second opinion.
        """
        return window.watch(self._matcher, _photos(frames), attention, previous, earlier)


def _photos(frames: Sequence[Image]) -> list[Photo]:
    if not frames:
        raise BadInputError("There are no frames to look at. Check that the camera is sending pictures.")
    return [Photo(frame) for frame in frames]
