"""Turns a photo of a puzzle's box into a reference: the picture's corners, the crop and the grid."""

import math
from collections.abc import Iterator
from typing import cast

import cv2
import numpy as np

from puzzlemate.errors import BadInputError
from puzzlemate.images import shrink
from puzzlemate.media import MAX_PIECES, Grid, Image, Point
from puzzlemate.vision.arrays import Array, blur, sample

Corners = tuple[Point, Point, Point, Point]
"""Top left, top right, bottom right, bottom left."""

_LONGEST_CROP_PX = 2400
_LINE_SIGNIFICANCE = 3.0


def guess_corners(photo: Image) -> Corners:
    """The innermost large quadrilateral with an edge all round it and little outside it, else the whole photo."""
    height, width = photo.shape[:2]
    small = shrink(photo, 560)
    edges = cv2.Canny(cv2.GaussianBlur(small, (0, 0), 1.2), 25, 70)
    near_edge = cv2.dilate(edges, np.ones((5, 5), np.uint8))
    framed = [quad for quad in _quads(edges) if _frames_the_detail(quad, edges, near_edge)]
    if not framed:
        return (0.0, 0.0), (float(width), 0.0), (float(width), float(height)), (0.0, float(height))
    quad = (min(framed, key=cv2.contourArea) + 0.5) * (width / small.shape[1])
    quad = quad[np.argsort(np.arctan2(*(quad - quad.mean(0)).T[::-1]))]
    first, second, third, fourth = ((float(x), float(y)) for x, y in np.roll(quad, -int(quad.sum(1).argmin()), 0))
    return first, second, third, fourth


def crop_to_corners(photo: Image, corners: Corners) -> Image:
    """The quadrilateral seen square on."""
    quad = np.array(corners, np.float32)
    reach = 2 * max(photo.shape[:2])
    if not (np.abs(quad) < reach).all() or not cv2.isContourConvex(quad) or cv2.contourArea(quad, True) < 16**2:
        raise BadInputError("The corners do not enclose a picture. Put them clockwise round it, from its top left.")
    sides = np.linalg.norm(quad - np.roll(quad, -1, 0), axis=1)
    size = np.array([sides[0] + sides[2], sides[1] + sides[3]]) / 2
    width, height = (max(16, round(float(side))) for side in size * min(1, reach / 2 / size.max()))
    target = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(quad - 0.5, target - 0.5)
    flat = cv2.warpPerspective(photo, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return shrink(cast(Image, flat), _LONGEST_CROP_PX)


def guess_grid(picture: Image, pieces: int | None = None) -> Grid | None:
    """From the count on the box and the picture's shape, or else from cut lines if the picture shows them."""
    height, width = picture.shape[:2]
    if pieces is not None and not 2 <= pieces <= MAX_PIECES:
        raise BadInputError(f"A puzzle of {pieces} pieces is out of range; give a count from 2 to {MAX_PIECES}.")
    across, down = _line_evidence(picture)

    def stretch(grid: Grid) -> float:
        return abs(math.log(width / grid.cols / (height / grid.rows)))

    def lines(grid: Grid) -> float:
        return min(down.get(grid.rows, 0.0), across.get(grid.cols, 0.0))

    if pieces is None:
        grids = [Grid(rows, cols) for rows in down for cols in across if stretch(Grid(rows, cols)) < 0.5]
        shown = [grid for grid in grids if lines(grid) > _LINE_SIGNIFICANCE]
        return max(shown, key=lambda grid: down[grid.rows] + across[grid.cols], default=None)
    grids = [Grid(rows, max(1, round(pieces / rows))) for rows in range(1, pieces + 1)]
    allowed = [grid for grid in grids if 2 <= grid.pieces <= MAX_PIECES]
    # A "500-piece" puzzle often has a few more, so the count may be slightly off.
    return min(
        allowed,
        key=lambda grid: stretch(grid) + 12 * abs(grid.pieces / pieces - 1) - (lines(grid) > _LINE_SIGNIFICANCE),
    )


def _quads(edges: Array) -> Iterator[Array]:
    for gap in (1, 3, 7):
        joined = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
        solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((gap // 2 + 1,) * 2, np.uint8))
        for mask in (joined, solid):
            for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
                hull = cv2.convexHull(contour)
                if len(hull) >= 4 and cv2.contourArea(hull) > 0.12 * edges.size:
                    yield cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)


def _frames_the_detail(quad: Array, edges: Array, near_edge: Array) -> bool:
    if len(quad) != 4 or (quad < -2).any() or (quad > np.array(edges.shape[::-1]) + 1).any():
        return False
    along = np.linspace(0.03, 0.97, 60)[:, None]
    sides = quad[:, None] * (1 - along) + np.roll(quad, -1, 0)[:, None] * along
    inside = np.zeros_like(edges)
    cv2.fillConvexPoly(inside, quad.round().astype(np.int32), 255)
    held = cv2.countNonZero(edges & cv2.dilate(inside, np.ones((5, 5), np.uint8))) / max(1, cv2.countNonZero(edges))
    return bool((sample(near_edge, sides) > 127).mean(1).min() > 0.7 and held > 0.55 and inside.mean() < 0.96 * 255)


def _line_evidence(picture: Image) -> tuple[dict[int, float], dict[int, float]]:
    """For each number of columns, then of rows: how significantly thin lines gather where its cuts would run."""
    grey = np.log(cv2.cvtColor(shrink(picture, 1000), cv2.COLOR_BGR2GRAY).astype(np.float32) + 24)
    evidence = []
    for image in (grey, np.ascontiguousarray(grey.T)):
        smooth = cv2.GaussianBlur(image, (0, 0), 1.0, sigmaY=3.0)
        ridges = np.abs(cv2.Sobel(smooth, -1, 2, 0))
        profile = np.minimum(ridges / (blur(ridges, 10) + 0.004), 4).mean(0)[None]
        length = profile.size
        scores = {}
        for count in range(2, max(3, min(41, length // 24))):
            cell = length / count
            peaks = (blur(profile, 0.04 * cell) - blur(profile, 0.2 * cell)).ravel()
            spread = 1.48 * float(np.median(np.abs(peaks - np.median(peaks)))) + 2e-3
            at_cuts = peaks[(np.arange(1, count) * cell).astype(int)]
            scores[count] = float(np.minimum(at_cuts / spread, 4).mean() * math.sqrt(count - 1))
        evidence.append(scores)
    return evidence[0], evidence[1]
