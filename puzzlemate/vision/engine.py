"""The engine's front door."""

from collections.abc import Sequence

from puzzlemate.media import Attention, Grid, Image
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.report import describe
from puzzlemate.vision.scene import search
from puzzlemate.vision.state import PuzzleState


class Engine:
    """Prepares a reference once and keeps nothing else, so several threads can share it."""

    def __init__(self, reference: Image, grid: Grid | None) -> None:
        self.grid = grid
        self._reference = Reference(reference, grid)

    def look(self, photo: Image) -> PuzzleState:
        scene = search(Photo(photo), self._reference)
        board, pieces = describe(scene, self._reference)
        return PuzzleState((photo.shape[1], photo.shape[0]), self.grid, board, pieces)

    def watch(
        self, frames: Sequence[Image], attention: Sequence[Attention] = (), previous: PuzzleState | None = None
    ) -> PuzzleState:
        from dataclasses import replace

        return replace(self.look(frames[-1]), frame_index=len(frames) - 1)
