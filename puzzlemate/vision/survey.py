"""Lays out the search for loose pieces: around a board, which gives their size, or with nothing known."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from puzzlemate.vision.arrays import Array, disc, pixel_grid, resize, sample
from puzzlemate.vision.blobs import Blob, Canvas, Metric, best_apart, candidates, merit
from puzzlemate.vision.cells import Reading
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.reference import Reference
from puzzlemate.vision.table import against_table

_BESIDE_BOARD_PX, _ALONE_PX = 42, 60
"""A piece's side at working size."""
_MOST_PX = 1_300_000
_REACH = 16
"""How many piece sides from the board pieces are looked for."""
_SIZE_PROBES = ((900, 28), (420, 42), (200, 70))
"""Where the size is unknown: the photo's working side, and the piece side that suits it."""


@dataclass(frozen=True, eq=False)
class Survey:
    singles: list[Blob]
    heaps: list[Blob]
    """Too large for one piece: joined pieces, touching pieces or clutter."""
    canvas: Canvas
    metric: Metric

    def table_at(self, points: Array) -> Array:
        to_photo, table = self.canvas.to_photo, self.canvas.contrasts.table
        share = ((points - to_photo[:, 2]) / np.diag(to_photo) + 0.5) / self.canvas.contrasts.edges.shape[::-1]
        return np.asarray(sample(table, (share * table.shape[1::-1] - 0.5)[None])[0])


def beside_board(photo: Photo, reference: Reference, reading: Reading) -> Survey:
    plane = reading.plane
    side_px = plane.side_px(reference.extent / 2)
    region = photo.around(plane.to_photo(reference.centres), _REACH * side_px)
    area = (region[2] - region[0]) * (region[3] - region[1])
    scale = min(1.25, _BESIDE_BOARD_PX / side_px, math.sqrt(_MOST_PX / area))
    image, to_photo = photo.crop(region, scale)
    side = side_px * scale

    def drawn(cells: Array, half_size: Array) -> Array:
        corners = plane.to_photo(cells[:, None] + half_size * [[-1, -1], [1, -1], [1, 1], [-1, 1]])
        mask = np.zeros(image.shape[:2], np.uint8)
        for corner in np.clip((corners - to_photo[:, 2]) / np.diag(to_photo), -1e4, 1e4).round().astype(np.int32):
            cv2.fillConvexPoly(mask, corner, 255)
        return mask

    placed = reference.centres[reading.pictured]
    covered = drawn(placed, reference.cell / 2 + 0.07)
    nearby = drawn(placed, reference.cell / 2 + 2.5) & ~covered
    canvas = Canvas(against_table(image, 3.2 * side, covered, nearby), to_photo, side, ~covered)
    return _sorted_out(canvas, plane.jacobian, reference)


def alone(photo: Photo, reference: Reference, side_px: float) -> Survey:
    scale = min(1.25, _ALONE_PX / side_px, math.sqrt(_MOST_PX / (photo.width * photo.height)))
    image, to_photo = photo.crop(photo.whole, scale)
    canvas = Canvas(against_table(image, 4.5 * side_px * scale), to_photo, side_px * scale)
    return _sorted_out(canvas, _even(side_px), reference)


def likely_sides(photo: Photo) -> list[float]:
    """The piece sizes, in pixels, for which most piece-like things vote, best first."""
    voters: list[Blob] = []
    for working_side, side in _SIZE_PROBES:
        scale = min(1.0, working_side / math.sqrt(photo.width * photo.height))
        image, to_photo = photo.crop(photo.whole, scale)
        canvas = Canvas(against_table(image, 5 * side), to_photo, side)
        voters += best_apart(candidates(canvas, _even(side / scale), (0.2, 5)), _likeness)
    sizes = np.log([blob.side_px for blob in voters])
    weights = np.array([_likeness(blob) * math.sqrt(blob.side_px) for blob in voters])
    sides: list[float] = []
    while len(sides) < 3 and weights.any():
        closeness = np.exp(-(((sizes - sizes[:, None]) / 0.2) ** 2)) * weights
        votes = closeness[closeness.sum(1).argmax()]
        sides.append(float(np.exp(votes @ sizes / votes.sum())))
        weights[np.abs(sizes - math.log(sides[-1])) < 0.4] = 0
    return sides


def _likeness(blob: Blob) -> float:
    knobs = int((np.abs(blob.body.relief) > 0.13).sum())
    rectangular = math.exp(-8 * math.log(float(blob.body.size.prod())) ** 2)
    return float(
        blob.body.straightness**4
        * blob.sharpness**2
        * rectangular
        * (0.3, 0.6, 1, 1, 1)[knobs]
        * (0.1 if blob.cut_off else 1)
    )


def _is_compact(blob: Blob) -> bool:
    """Not a sliver, such as the rim of a table or a shadow."""
    reach = np.linalg.norm((blob.contour - blob.centroid) @ blob.linear.T, axis=1).max()
    return bool(reach < (1.25 * max(1, math.sqrt(blob.area)) if blob.area < 1.55 else 1.6 * math.sqrt(blob.area)))


def _even(side_px: float) -> Metric:
    return lambda points: np.tile(np.eye(2) / side_px, (len(points), 1, 1))


def _sorted_out(canvas: Canvas, metric: Metric, reference: Reference) -> Survey:
    blobs = candidates(canvas, metric, (0.35, max(6, 0.8 * reference.lattice.pieces)))
    blobs = [blob for blob in blobs if _is_compact(blob)]
    singles = best_apart([blob for blob in blobs if blob.area < 1.7], merit)
    sharpest = max((blob.sharpness for blob in singles[:3]), default=0)
    singles = [blob for blob in singles if blob.sharpness > 0.4 * sharpest and blob.body.straightness > 0.25]
    heaps = [blob for blob in blobs if blob.area >= 1.55 and not blob.cut_off and blob.sharpness > 0.65 * sharpest]
    heaps = best_apart(heaps, lambda blob: blob.sharpness + 0.5 * math.log(blob.area))
    return Survey(singles, heaps, canvas, metric)
