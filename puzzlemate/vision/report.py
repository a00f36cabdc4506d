"""From matches and cell readings to the state that the rest of the product reads."""

import math

import numpy as np

from puzzlemate.media import Point, Slot
from puzzlemate.vision.arrays import Array, turn_of
from puzzlemate.vision.assignment import joint_chances
from puzzlemate.vision.blobs import holds
from puzzlemate.vision.cells import Reading
from puzzlemate.vision.colour import main_colours
from puzzlemate.vision.matching import Match
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.scene import Scene
from puzzlemate.vision.state import Board, CellState, Piece

_DUPLICATE_ODDS = 0.1
"""That a loose piece belongs in a given filled slot rather than in a given gap."""
_MATCHES_NOTHING = 0.03
_SAME_TURN = math.radians(20)


def describe(scene: Scene, reference: Reference) -> tuple[Board | None, tuple[Piece, ...]]:
    reading = scene.reading
    slots = [reference.slot_index(match.poses[:, :, 2]) for match in scene.matches]
    priors = np.ones(reference.lattice.pieces) if reading is None else np.where(reading.pictured, _DUPLICATE_ODDS, 1.0)
    odds = [match.log_odds for match in scene.matches]
    if reference.grid:
        chances = joint_chances(slots, odds, priors)
    else:
        chances = [joint_chances([s], [o], priors)[0] for s, o in zip(slots, odds, strict=True)]
    found = [
        (match, _piece(match, chance, reference, reading)) for match, chance in zip(scene.matches, chances, strict=True)
    ]
    pieces = [piece for match, piece in found if piece.role != "foreign" or _is_piece_shaped(match)]
    if reading is None:
        return None, _with_roles(pieces, set())
    board, misplaced = _board(scene, reference, reading, pieces)
    return board, _with_roles([piece for piece in pieces if piece not in misplaced], set(board.slots("filled")))


def _piece(match: Match, chances: Array, reference: Reference, reading: Reading | None) -> Piece:
    cutout = match.cutout
    xy = _point(cutout.blob.centroid)
    left, top = np.floor(cutout.blob.contour.min(0))
    right, bottom = np.ceil(cutout.blob.contour.max(0))
    box = (max(0, int(left)), max(0, int(top)), int(right), int(bottom))
    colours = main_colours(match.colours[cutout.mask > 0][::3])
    if chances.sum() < _MATCHES_NOTHING:
        return Piece(xy, box, None, None, None, 0.0, "foreign", colours)
    linears = cutout.linear_under(match.poses)
    if reading is not None:
        linears = linears @ np.linalg.inv(reading.plane.jacobian(cutout.blob.centroid))
    turns, places, best = turn_of(linears), match.poses[:, :, 2], int(chances.argmax())
    slots = reference.slot_index(places)
    same_place = slots == slots[best] if reference.grid else np.linalg.norm(places - places[best], axis=1) < 0.3
    confidence = float(chances[same_place & (np.cos(turns - turns[best]) > math.cos(_SAME_TURN))].sum())
    slot = reference.slot(slots[best]) if reference.grid else None
    ref_xy = _point(np.clip(places[best] / reference.extent, 0, 1))
    return Piece(xy, box, slot, ref_xy, _degrees(turns[best]), min(confidence, 0.995), "needed", colours)


def _is_piece_shaped(match: Match) -> bool:
    blob = match.cutout.blob
    knobs = int((np.abs(blob.body.relief) > 0.13).sum())
    return bool(blob.body.straightness > 0.6 and knobs >= 2 and abs(math.log(blob.area)) < 0.35 and not blob.cut_off)


def _with_roles(pieces: list[Piece], filled: set[Slot]) -> tuple[Piece, ...]:
    """Surest first, so that of two claims to a slot the weaker is the duplicate."""
    from dataclasses import replace

    taken, result = set(filled), []
    for piece in sorted(pieces, key=lambda piece: -piece.confidence):
        result.append(replace(piece, role="duplicate") if piece.slot in taken else piece)
        if piece.slot is not None:
            taken.add(piece.slot)
    return tuple(result)


def _board(scene: Scene, reference: Reference, reading: Reading, pieces: list[Piece]) -> tuple[Board, list[Piece]]:
    plane = reading.plane
    first, second, third, fourth = map(
        _point, plane.to_photo(reference.extent * np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
    )
    turn = _degrees(-turn_of(plane.jacobian(plane.to_photo(reference.extent / 2))))
    cells: dict[Slot, CellState] = {}
    centres = {}
    if reference.grid:
        centres = dict(zip(reference.grid.slots(), map(_point, plane.to_photo(reference.centres)), strict=True))
        for index, slot in enumerate(centres):
            cells[slot] = "filled" if reading.pictured[index] else "empty" if reading.in_view[index] else "unknown"
    return Board(cells, centres, (first, second, third, fourth), turn), []


def _point(values: Array) -> Point:
    return float(values[0]), float(values[1])


def _degrees(radians: Array) -> float:
    return round(math.degrees(float(radians)), 1) % 360
