"""Frames and a reference in, the state of the puzzle out. No I/O."""

from puzzlemate.vision.box import crop_to_corners, guess_corners
from puzzlemate.vision.drawing import annotate
from puzzlemate.vision.engine import Engine
from puzzlemate.vision.grids import guess_grid
from puzzlemate.vision.state import SURE, Board, Piece, PuzzleState

__all__ = [
    "SURE",
    "Board",
    "Engine",
    "Piece",
    "PuzzleState",
    "annotate",
    "crop_to_corners",
    "guess_corners",
    "guess_grid",
]
