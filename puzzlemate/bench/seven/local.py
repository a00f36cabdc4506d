"""The local assistant on the seven tasks. It is given a `Shown`, which holds no truth."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from puzzlemate.bench.seven.items import TASKS, say
from puzzlemate.bench.seven.marks import erase_marks, read_marks
from puzzlemate.bench.seven.shown import Shown
from puzzlemate.images import decode_image
from puzzlemate.media import Image, Point, Puzzle, Slot
from puzzlemate.tokens import cut_to_tokens
from puzzlemate.vision.state import Board, Box, CellState, Piece, PuzzleState

_OPENNESS: dict[CellState, float] = {"empty": 1.0, "unknown": 0.3, "wrong": 0.3, "filled": -1.0}
"""How much a cell's state speaks for its being a gap."""

_building = threading.Lock()


@dataclass(frozen=True)
class Sight:
    state: PuzzleState
    marks: dict[int, Box]


def look(shown: Shown) -> Sight:
    """CPU work: call it off the event loop."""
    photo, marks = decode_image(shown.photo), {}
    if TASKS[shown.task].numbered:
        drawn = read_marks(photo)
        photo, marks = erase_marks(photo, drawn), dict(enumerate(shown.boxes, 1)) or drawn
    return Sight(look_at(shown.puzzle, photo), marks)


def look_at(puzzle: Puzzle, photo: Image) -> PuzzleState:
    with _building:
        look = _engine(puzzle)
    return look(photo)


def answer(shown: Shown, sight: Sight) -> str:
    """In words, to be parsed like any model's."""
    state, board = sight.state, sight.state.board
    if board is None or not state.pieces:
        return f"I can't tell, since I can't find {'a loose piece' if board else 'the puzzle'}."
    if TASKS[shown.task].numbered and not sight.marks:
        return "I can't tell, since I can't find the numbered boxes."
    return cut_to_tokens(_ANSWERS[shown.task](sight, board), shown.token_limit)


@lru_cache(maxsize=16)
def _engine(puzzle: Puzzle) -> Callable[[Image], PuzzleState]:
    from puzzlemate.vision import Engine

    return Engine(decode_image(puzzle.reference, "The reference"), puzzle.grid).look


def fit(piece: Piece | None, board: Board) -> float:
    """From -1, surely a copy of a placed piece, to 1, surely missing from the board."""
    if piece is None or piece.slot is None:
        return 0.0
    return piece.confidence * _OPENNESS[board.cells.get(piece.slot, "unknown")]


def surest_piece(state: PuzzleState) -> Piece:
    """Where the question says that there is one, the others are clutter."""
    return max(state.pieces, key=lambda piece: (piece.role != "foreign", piece.confidence))


def lies_square(piece: Piece) -> bool:
    return piece.turn_cw_deg is not None and math.cos(math.radians(piece.turn_cw_deg)) > math.sqrt(0.5)


def reading_order(slots: list[Slot], board: Board) -> list[Slot]:
    """As the wearer sees the board, which may lie turned."""
    for_each_quarter = (lambda r, c: (r, c), lambda r, c: (c, -r), lambda r, c: (-r, -c), lambda r, c: (-c, r))
    seen: Callable[[int, int], Slot] = for_each_quarter[round(board.turn_cw_deg / 90) % 4]
    return sorted(slots, key=lambda slot: seen(*slot))


def _fits(sight: Sight, board: Board) -> str:
    return say(fit(surest_piece(sight.state), board) > 0)


def _right_way_round(sight: Sight, board: Board) -> str:
    piece = surest_piece(sight.state)
    return "I can't tell which way the piece goes." if piece.turn_cw_deg is None else say(lies_square(piece))


def _order(sight: Sight, board: Board) -> str:
    from scipy.optimize import linear_sum_assignment

    pieces = [_piece_in(box, sight.state) for box in sight.marks.values()]
    evidence = {slot: _OPENNESS[cell] + sum(_claim(p, slot) > 0 for p in pieces) for slot, cell in board.cells.items()}
    gaps = reading_order(sorted(evidence, key=lambda slot: -evidence[slot])[: len(pieces)], board)
    _, chosen = linear_sum_assignment([[_claim(piece, gap) for piece in pieces] for gap in gaps], maximize=True)
    return say(tuple(list(sight.marks)[index] for index in chosen))


def _numbered_piece(sight: Sight, board: Board) -> str:
    return say(max(sight.marks, key=lambda number: fit(_piece_in(sight.marks[number], sight.state), board)))


def _piece_in_words(sight: Sight, board: Board) -> str:
    from puzzlemate.guidance import describe_piece

    pieces = [piece for piece in sight.state.pieces if piece.role != "foreign"] or sight.state.pieces
    return f"Take {describe_piece(sight.state, max(pieces, key=lambda piece: fit(piece, board)))}."


def _numbered_gap(sight: Sight, board: Board) -> str:
    if (slot := surest_piece(sight.state).slot) is None:
        return "I can't tell where the piece goes."
    return say(min(sight.marks, key=lambda number: math.dist(_centre(sight.marks[number]), board.centres[slot])))


def _gap_in_words(sight: Sight, board: Board) -> str:
    from puzzlemate.guidance import describe_gap

    if (slot := surest_piece(sight.state).slot) is None:
        return "I can't tell where the piece goes."
    gap = min(
        [gap for gap, cell in board.cells.items() if cell != "filled"] or [slot], key=lambda s: math.dist(s, slot)
    )
    return f"It goes {describe_gap(sight.state, gap)}."


def _piece_in(box: Box, state: PuzzleState) -> Piece | None:
    left, top, right, bottom = box
    inside = [piece for piece in state.pieces if left <= piece.xy[0] <= right and top <= piece.xy[1] <= bottom]
    return min(inside, key=lambda piece: math.dist(piece.xy, _centre(box)), default=None)


def _claim(piece: Piece | None, slot: Slot) -> float:
    """Positive for the piece's own slot. Of the others, nearer ones are likelier, since they look more alike."""
    if piece is None or piece.slot is None:
        return 0.0
    return 1 + piece.confidence if piece.slot == slot else -0.01 * math.dist(piece.slot, slot)


def _centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


_ANSWERS: dict[int, Callable[[Sight, Board], str]] = {
    1: _fits,
    2: _right_way_round,
    3: _order,
    4: _numbered_piece,
    5: _piece_in_words,
    6: _numbered_gap,
    7: _gap_in_words,
}
