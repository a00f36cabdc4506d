"""The search of one photo: the board if there is one, then everything that lies loose."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from puzzlemate.vision import identify, registration, survey
from puzzlemate.vision.cells import Reading, read_cells
from puzzlemate.vision.identify import Identifier
from puzzlemate.vision.matching import Match
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.plane import Plane
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.survey import Survey


@dataclass(frozen=True, eq=False)
class Scene:
    photo: Photo
    reading: Reading | None
    survey: Survey | None
    matches: list[Match]


def search(photo: Photo, reference: Reference, expected: Iterable[Plane] = ()) -> Scene:
    """`expected` are guesses at the board's position that cost nothing, such as where it was a moment ago."""
    reading = _best_board(photo, reference, expected) or _best_board(
        photo, reference, registration.quick_guesses(photo, reference)
    )
    if reading is not None:
        return _beside(photo, reference, reading)
    identifier, probes = _without_board(photo, reference)
    reading = _best_board(photo, reference, _slower_guesses(photo, reference, identifier, probes))
    if reading is not None:
        return _beside(photo, reference, reading)
    if identifier is None:
        return Scene(photo, None, None, [])
    return Scene(photo, None, identifier.survey, probes if identifier.metric is None else identifier.everything())


def _beside(photo: Photo, reference: Reference, reading: Reading) -> Scene:
    found = survey.beside_board(photo, reference, reading)
    return Scene(photo, reading, found, identify.beside_board(photo, reference, reading, found).everything())


def _best_board(photo: Photo, reference: Reference, guesses: Iterable[Plane]) -> Reading | None:
    """The largest cluster of joined pieces is the board."""
    best: Reading | None = None
    for guess in guesses:
        plane = registration.refine(photo, reference, guess)
        reading = None if plane is None else read_cells(photo, reference, plane)
        if reading is not None and _is_board(reference, reading):
            if best is None or reading.pictured.sum() > best.pictured.sum():
                best = reading
            if best.pictured.mean() >= 0.5:
                break
    return best


def _is_board(reference: Reference, reading: Reading) -> bool:
    """One piece is no board, nor are loose pieces that happen to lie in order."""
    fewest = 2 if reference.grid else 0.3 * reference.lattice.pieces
    telling = np.sort(reading.likeness[reading.pictured])[::-1]
    return bool(len(telling) >= fewest and telling[0] > 0.8 and telling[max(1, len(telling) // 3)] > 0.72)


def _without_board(photo: Photo, reference: Reference) -> tuple[Identifier | None, list[Match]]:
    """Tries each likely piece size until the things of that size turn out to be in the picture."""
    best: tuple[Identifier | None, list[Match]] = (None, [])
    most = -1.0
    for rank, side_px in enumerate(survey.likely_sides(photo)):
        found = survey.alone(photo, reference, side_px)
        if not found.singles:
            continue
        identifier, probes = identify.alone(photo, reference, found)
        chances = [1 / (1 + math.exp(2 - float(np.clip(probe.log_odds[0], -30, 30)))) for probe in probes]
        worth = (sum(chances) + 0.1) * side_px / (1 + 2 * rank)
        if worth > most:
            best, most = (identifier, probes), worth
        if sum(chances) > min(2.5, 0.45 * len(probes)):
            break
    return best


def _slower_guesses(
    photo: Photo, reference: Reference, identifier: Identifier | None, probes: list[Match]
) -> Iterator[Plane]:
    if identifier is not None and identifier.metric is not None:
        for heap in identifier.survey.heaps[:3]:
            match = identifier.cluster(heap, [0, -15, 15, -30, 30, 45])
            if match.log_odds[0] > 0:
                to_photo, to_plane = (
                    np.vstack([affine, [0, 0, 1]]) for affine in (match.cutout.to_photo, match.poses[0])
                )
                yield Plane.from_homography(photo, to_plane @ np.linalg.inv(to_photo))
    yield from registration.thorough_guesses(photo, reference)
