"""Where loose pieces lie with respect to each other, as far as a person can tell at a glance."""

from collections.abc import Set
from functools import cache

import numpy as np

from puzzlemate.guidance.view import MAX_SLANT_DEG, Points, View, on_board, on_table, slant_deg
from puzzlemate.vision.state import PuzzleState

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "near": (0, 1), "far": (0, -1)}
OPPOSITE = {"left": "right", "right": "left", "near": "far", "far": "near"}

_LEAD_IN_BOXES = 0.3
"""The least lead that counts, as a share of a piece's bounding box: a little under half its body."""
_LEAD_PER_OFFSET = 0.12
"""Pieces far apart sideways are hard to compare, and a head is tilted by some degrees."""
_SEAT = (0.5, 1.3)
"""The wearer's chest, in widths and heights of the photo."""


class Layout:
    """Pieces are indices into `state.pieces`. A relation holds only if it does in the photo and on the table alike."""

    def __init__(self, state: PuzzleState, strictness: float = 1.0) -> None:
        self._state = state
        self._strictness = strictness
        boxes = np.array([piece.box for piece in state.pieces], np.float64).reshape(-1, 4)
        self._sizes = (boxes[:, 2:] - boxes[:, :2]).mean(axis=1).clip(min=1)
        self._xy: Points = np.array([piece.xy for piece in state.pieces], np.float64).reshape(-1, 2)
        table = on_table(state, self._xy) if strictness else None
        self._readings = [self._xy] if table is None else [self._xy, table]
        self._reach = np.linalg.norm(self._xy - np.multiply(state.size, _SEAT), axis=1)
        self.behind = cache(self._behind)

    def ranked(self, pieces: Set[int], direction: str) -> list[int]:
        lead = self._xy @ DIRECTIONS[direction]
        return sorted(pieces, key=lambda piece: (-lead[piece], piece))

    def _behind(self, piece: int, direction: str) -> frozenset[int]:
        """The pieces that this one plainly leads in that direction."""
        least = self._strictness * _LEAD_IN_BOXES * (self._sizes + self._sizes[piece]) / 2
        slope = self._strictness * _LEAD_PER_OFFSET * (1.5 if len(self._readings) == 1 else 1)
        led = np.ones(len(self._xy), bool)
        for reading in self._readings:
            along, across = _split(reading[piece] - reading, direction)
            led &= along > least + slope * across
        if direction in ("near", "far") and self._strictness:
            led &= (self._reach - self._reach[piece]) * DIRECTIONS[direction][1] > least / 2
        return frozenset(np.flatnonzero(led).tolist())

    def next_to(self, anchor: int, direction: str) -> int | None:
        """The one piece that lies close by in that direction, with no other that might be meant."""
        along, across = _split(self._xy - self._xy[anchor], direction)
        distance = np.hypot(along, across)
        that_way = np.flatnonzero(along > 0.5 * across)
        if not len(that_way):
            return None
        closest, *others = that_way[np.argsort(distance[that_way])].tolist()
        in_line = across[closest] < 0.5 * along[closest] and distance[closest] < 2.5 * self._sizes[anchor]
        contested = any(
            distance[other] < distance[closest] * (1.4 if across[other] < along[other] else 1.15) for other in others
        )
        return int(closest) if in_line and not contested else None

    def beside_board(self, direction: str) -> tuple[frozenset[int], frozenset[int]]:
        """The pieces plainly on that side of the board, and those arguably so."""
        state = self._state
        flat = on_board(state, self._xy)
        joined = state.board.slots("filled") if state.board else []
        if flat is None or state.grid is None or len(joined) < 2 or abs(slant_deg(state)) > MAX_SLANT_DEG:
            return frozenset(), frozenset()
        view = View.of(state, state.grid)
        cells = np.array([view.seen(slot)[::-1] for slot in joined], np.float64)
        low, high = cells.min(axis=0), cells.max(axis=0) + 1
        position = flat * view.grid[::-1]
        past_joined, aside = _outside(position, low, high, direction)
        past_frame, _ = _outside(position, np.zeros(2), np.array(view.grid[::-1], np.float64), direction)
        plainly = (past_frame > 0.2) & (aside < 0.3 * past_joined)
        arguably = past_joined > -0.5
        return frozenset(np.flatnonzero(plainly).tolist()), frozenset(np.flatnonzero(arguably).tolist())


def _split(offsets: Points, direction: str) -> tuple[Points, Points]:
    """Signed distances along a direction, and absolute ones across it."""
    x, y = DIRECTIONS[direction]
    return offsets @ (x, y), np.abs(offsets @ (y, x))


def _outside(points: Points, low: Points, high: Points, direction: str) -> tuple[Points, Points]:
    """How far points lie past one side of a rectangle, and past the ends of that side."""
    along, across = _split(points - (low + high) / 2, direction)
    half_along, half_across = _split((high - low)[None] / 2, direction)
    return along - abs(half_along), across - half_across
