"""The search of one photo: the board if there is one, then everything that lies loose."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from puzzlemate.vision import registration, sizing, survey
from puzzlemate.vision.arrays import Array
from puzzlemate.vision.cells import Reading, read_cells
from puzzlemate.vision.hands import Hand, find_hands
from puzzlemate.vision.identify import Identifier
from puzzlemate.vision.loose import match_everything
from puzzlemate.vision.matching import Match, Matcher
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.plane import Plane
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.seating import is_at_home, seated_pieces
from puzzlemate.vision.teaching import self_taught

_JOINED_WITHIN = 0.4
"""In piece sides; generous, since it is judged from one piece's own tilt and size."""


@dataclass(frozen=True, eq=False)
class Scene:
    photo: Photo
    reading: Reading | None
    matches: list[Match]
    hands: list[Hand]
    side_px: float | None
    """Of a typical piece."""
    seated: dict[int, Match] = field(default_factory=dict)
    """By slot index: pieces in the board that do not look as they should there."""


def search(photo: Photo, matcher: Matcher, expected: Iterable[Plane] = ()) -> Scene:
    """`expected` are guesses at the board's position that cost nothing, such as where it was a moment ago."""
    reference = matcher.reference
    reading = best_board(photo, reference, expected)
    reading = reading or best_board(photo, reference, registration.quick_guesses(photo, reference))
    if reading is not None:
        return _beside(photo, matcher, reading)
    hands = find_hands(photo, np.median(photo.image[:: photo.height // 40 + 1, :: photo.width // 40 + 1], (0, 1)))
    identifier, probes = _without_board(photo, matcher, [hand.outline for hand in hands])
    if not _all_lie_apart(reference, probes):
        reading = best_board(photo, reference, _slower_guesses(photo, reference, identifier))
    if reading is not None:
        return _beside(photo, matcher, reading)
    if identifier is None:
        return Scene(photo, None, [], hands, None)
    matches = match_everything(identifier) if identifier.knows_scale else probes
    return Scene(photo, None, matches, hands, probes[0].cutout.blob.side_px)


def hands_beside(photo: Photo, reference: Reference, reading: Reading) -> list[Hand]:
    ring = reading.outlines(reference, 1.0, np.ones_like(reading.pictured))
    beyond = ring[(np.abs(reading.plane.to_plane(ring) - reference.extent / 2) > reference.extent / 2 + 0.5).any(-1)]
    table = np.median(photo.sample(beyond[None], 8)[0], axis=0)
    return find_hands(photo, table, list(reading.outlines(reference, 0.03)))


def _beside(photo: Photo, matcher: Matcher, reading: Reading) -> Scene:
    reference = matcher.reference
    hands = hands_beside(photo, reference, reading)
    side_px = cell_px = reading.plane.side_px(reference.extent / 2)
    if reference.grid is None:
        side_px = next(iter(sizing.likely_sides(photo, list(reading.outlines(reference, 0.1)))), cell_px)
    found = survey.beside_board(photo, reference, reading, side_px / cell_px, [hand.outline for hand in hands])
    identifier = Identifier.beside_board(photo, matcher, reading, found)
    seated = seated_pieces(identifier, reading)
    loose = []
    for match in match_everything(identifier):
        if is_at_home(match, reading):
            seated[int(reference.slot_index(match.poses[0, :, 2]))] = match
        elif not any(match.cutout.blob.holds(other.cutout.blob.centroid) for other in seated.values()):
            loose.append(match)
    return Scene(photo, reading, loose, hands, side_px, seated)


def best_board(photo: Photo, reference: Reference, guesses: Iterable[Plane]) -> Reading | None:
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
    """One piece is no board. Nor are two that meet at neither a side nor a corner: they may lie so by chance."""
    placed = reading.pictured.reshape(reference.lattice).astype(np.uint8)
    patches = cv2.connectedComponents(placed, connectivity=8)[0] - 1
    fewest = (2 if patches == 1 else 3) if reference.grid else 0.3 * reference.lattice.pieces
    telling = np.sort(reading.likeness[reading.pictured])[::-1]
    return bool(len(telling) >= fewest and telling[0] > 0.8 and telling[max(1, len(telling) // 3)] > 0.72)


def _without_board(photo: Photo, matcher: Matcher, hands: list[Array]) -> tuple[Identifier | None, list[Match]]:
    """Tries each likely piece size until the things of that size turn out to be in the picture."""
    best: tuple[Identifier | None, list[Match]] = (None, [])
    most = -1.0
    for rank, side_px in enumerate(sizing.likely_sides(photo, hands)):
        found = survey.alone(photo, matcher.reference, side_px, hands)
        if not found.singles:
            continue
        identifier, probes = self_taught(photo, matcher, found)
        chances = [1 / (1 + math.exp(2 - float(np.clip(probe.log_odds[0], -30, 30)))) for probe in probes]
        worth = (sum(chances) + 0.1) * side_px / (1 + 2 * rank)
        if worth > most:
            best, most = (identifier, probes), worth
        if sum(chances) > min(2.5, 0.45 * len(probes)):
            break
    return best


def _all_lie_apart(reference: Reference, matches: list[Match]) -> bool:
    """Every piece of the puzzle has been found, and no two lie as they would if joined, so there can be no board."""
    clear = [match for match in matches if match.is_clear]
    homes = np.array([match.poses[0, :, 2] for match in clear]).reshape(-1, 2)
    if reference.grid is None or len(set(reference.slot_index(homes))) < reference.grid.pieces:
        return False
    centres = np.array([match.cutout.to_photo[:, 2] for match in clear])
    for match, centre, home in zip(clear, centres, homes, strict=True):
        if_joined = home + (centres - centre) @ match.cutout.linear_under(match.poses[0]).T
        if (np.linalg.norm(if_joined - homes, axis=1) < _JOINED_WITHIN).sum() > 1:
            return False
    return True


def _slower_guesses(photo: Photo, reference: Reference, identifier: Identifier | None) -> Iterator[Plane]:
    if identifier is not None and identifier.knows_scale:
        for heap in identifier.survey.heaps[:3]:
            match = identifier.cluster(heap, [0, -15, 15, -30, 30, 45])
            if match.log_odds[0] > 0:
                to_photo, to_plane = (
                    np.vstack([affine, [0, 0, 1]]) for affine in (match.cutout.to_photo, match.poses[0])
                )
                yield Plane.from_homography(photo, to_plane @ np.linalg.inv(to_photo))
    yield from registration.thorough_guesses(photo, reference)
