"""One state from a window of frames: the key frame is searched in full, and the others settle what it leaves open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from puzzlemate.media import Attention, Slot
from puzzlemate.vision.arrays import as_point
from puzzlemate.vision.board import cell_states
from puzzlemate.vision.handling import with_handling
from puzzlemate.vision.matching import Matcher
from puzzlemate.vision.motion import Motion
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.plane import Plane
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.report import state_of, with_roles
from puzzlemate.vision.scene import Scene, best_board, hands_beside, search
from puzzlemate.vision.state import SURE, Board, CellState, Piece, PuzzleState


def watch(
    matcher: Matcher, photos: Sequence[Photo], attention: Sequence[Attention], previous: PuzzleState | None
) -> PuzzleState:
    reference, motion = matcher.reference, Motion(photos)
    scene = search(photos[motion.key], matcher)
    state = state_of(scene, reference)
    if motion.others and (scene.hands or not state.pieces or any(map(_is_doubtful, state.pieces))):
        other = max(motion.others, key=lambda index: motion.sharpness[index] * (3 + abs(index - motion.key)))
        second = search(photos[other], matcher, _carried(scene, reference, motion, other))
        if scene.reading is None and second.reading is not None:
            return watch(matcher, [photos[other]], attention[other : other + 1], previous).at_frame(other)
        state = _with_second_opinion(state, state_of(second, reference), scene, motion, other)
    if state.board is not None:
        board = _uncovered(state.board, scene, reference, photos, motion)
        board = _remembered(board, previous, state.pieces)
        state = replace(state, board=board, pieces=with_roles(state.pieces, board))
    return with_handling(state, scene.hands, motion, attention, previous).at_frame(motion.key)


def _is_doubtful(piece: Piece) -> bool:
    return piece.confidence < SURE


def _carried(scene: Scene, reference: Reference, motion: Motion, index: int) -> Iterator[Plane]:
    """Where the key frame's board should be in another frame."""
    if scene.reading is not None:
        plane, marks = scene.reading.plane, reference.extent * np.indices((3, 3)).reshape(2, -1).T / 2
        yield plane.fitted(motion.from_key(index, plane.to_photo(marks)), marks)


def _with_second_opinion(
    state: PuzzleState, second: PuzzleState, scene: Scene, motion: Motion, index: int
) -> PuzzleState:
    pieces = list(state.pieces)
    for seen in (_in_key_frame(piece, motion, index) for piece in second.pieces):
        same = [k for k, piece in enumerate(pieces) if _lies_in(seen, piece) and _lies_in(piece, seen)]
        if same:
            pieces[same[0]] = _combined(pieces[same[0]], seen)
        elif seen.confidence >= SURE and not _has_moved(seen, state) and scene.photo.holds(np.array(seen.xy)):
            pieces.append(seen)
    return replace(state, pieces=with_roles(pieces, state.board))


def _has_moved(seen: Piece, state: PuzzleState) -> bool:
    """The key frame shows it elsewhere, or in its place on the board."""
    placed = state.board is not None and seen.slot is not None and state.board.cells[seen.slot] == "filled"
    return (placed and seen.role == "needed") or any(_same_place(seen, piece) for piece in state.pieces)


def _in_key_frame(piece: Piece, motion: Motion, index: int) -> Piece:
    xy = motion.to_key(index, np.array(piece.xy))
    left, top, right, bottom = (round(edge) for edge in np.add(piece.box, np.tile(xy - piece.xy, 2)))
    return replace(piece, xy=as_point(xy), box=(left, top, right, bottom))


def _lies_in(piece: Piece, other: Piece) -> bool:
    return other.box[0] <= piece.xy[0] <= other.box[2] and other.box[1] <= piece.xy[1] <= other.box[3]


def _same_place(first: Piece, second: Piece) -> bool:
    if first.ref_xy is None or second.ref_xy is None:
        return False
    return first.slot == second.slot if first.slot else bool(np.allclose(first.ref_xy, second.ref_xy, atol=0.03))


def _combined(key: Piece, other: Piece) -> Piece:
    """Two frames share most of their errors, so agreement earns only the better confidence; a clash costs."""
    if _same_place(key, other):
        aligned = abs(((key.turn_cw_deg or 0) - (other.turn_cw_deg or 0) + 180) % 360 - 180) < 25
        if aligned or key.confidence >= SURE:
            return replace(key, confidence=max(key.confidence, other.confidence * aligned))
    if key.confidence >= SURE or (other.confidence, key.role) <= (key.confidence, key.role):
        return key
    confidence = other.confidence * (1 - key.confidence) / (1 - other.confidence * key.confidence)
    return replace(other, xy=key.xy, box=key.box, confidence=confidence)


def _uncovered(board: Board, scene: Scene, reference: Reference, photos: Sequence[Photo], motion: Motion) -> Board:
    """Cells hidden in the key frame are read from the nearest frame that shows them."""
    cells = dict(board.cells)
    for index in sorted(motion.others, key=lambda index: abs(index - motion.key)):
        if "unknown" not in cells.values():
            break
        reading = best_board(photos[index], reference, _carried(scene, reference, motion, index))
        if reading is not None:
            states = cell_states(reference, reading, (), hands_beside(photos[index], reference, reading))
            cells = {
                slot: new if old == "unknown" else old for (slot, old), new in zip(cells.items(), states, strict=True)
            }
    return replace(board, cells=cells)


def _remembered(board: Board, previous: PuzzleState | None, pieces: Sequence[Piece]) -> Board:
    """A hidden cell keeps its piece. A hidden gap may have been filled since, unless its piece still lies loose."""
    if previous is None or previous.board is None:
        return board
    loose = {piece.slot for piece in pieces if piece.confidence >= SURE}
    last = previous.board.cells

    def recalled(slot: Slot) -> CellState:
        if last.get(slot) == "empty" and slot in loose:
            return "empty"
        return "filled" if last.get(slot) == "filled" and slot not in loose else "unknown"

    return replace(
        board, cells={slot: recalled(slot) if cell == "unknown" else cell for slot, cell in board.cells.items()}
    )
