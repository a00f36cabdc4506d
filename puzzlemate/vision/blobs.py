"""Cuts the things on the table out of it. No one threshold suits every piece, so many are tried and each thing keeps
the outline that is most like a piece's."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from puzzlemate.vision.arrays import Array, blur, disc, sample
from puzzlemate.vision.outline import Body, evenly_spaced, fit_bodies
from puzzlemate.vision.table import Contrasts

Metric = Callable[[Array], Array]
"""From N photo positions to the 2 x 2 maps that take a step there into piece sides, seen from above."""

_LEVELS = (1.9, 2.6, 3.8, 6, 10, 17, 30)


@dataclass(frozen=True, eq=False)
class Blob:
    contour: Array
    """In photo pixels."""
    centroid: Array
    linear: Array
    """The metric at the centroid."""
    area: float
    """In pieces."""
    body: Body
    """Relative to the centroid, seen from above, in units of the blob's own side."""
    sharpness: float
    """The mean logarithm of the edge contrast along the outline."""
    cut_off: bool

    @property
    def side_px(self) -> float:
        return math.sqrt(self.area / abs(float(np.linalg.det(self.linear))))


@dataclass(frozen=True, eq=False)
class Canvas:
    """The part of a photo that is searched, at working size."""

    contrasts: Contrasts
    to_photo: Array
    side_px: float
    """Of a typical piece here."""
    free: Array | None = None
    """Zero on the board and on hands."""


def candidates(canvas: Canvas, metric: Metric, areas: tuple[float, float]) -> list[Blob]:
    """Every outline, at every threshold, that encloses between so many pieces' worth of area."""
    least = areas[0] * canvas.side_px**2 * 0.4
    contours = [
        contour for contour in _contours(canvas, least) if cv2.contourArea(contour) < 3 * areas[1] * canvas.side_px**2
    ]
    return [blob for blob in describe(contours, canvas, metric) if areas[0] < blob.area < areas[1]]


def describe(contours: list[Array], canvas: Canvas, metric: Metric) -> list[Blob]:
    moments = [cv2.moments(contour) for contour in contours]
    solid = [index for index, moment in enumerate(moments) if moment["m00"] > 4]
    if not solid:
        return []
    step, shift = np.diag(canvas.to_photo), canvas.to_photo[:, 2]
    contours = [contours[index].reshape(-1, 2) for index in solid]
    sums = np.array([[moments[index][name] for name in ("m10", "m01", "m00")] for index in solid])
    centroids = sums[:, :2] / sums[:, 2:] * step + shift
    linears = metric(centroids)
    areas = sums[:, 2] * step.prod() * np.abs(np.linalg.det(linears)) + 1e-9
    outlines = np.array([evenly_spaced(contour) for contour in contours])
    sharpness = np.log(sample(canvas.contrasts.edges, outlines) + 1).mean(1)
    from_above = (outlines * step + shift - centroids[:, None]) @ linears.swapaxes(1, 2)
    bodies = fit_bodies(from_above / np.sqrt(areas)[:, None, None])
    last = np.array(canvas.contrasts.edges.shape[::-1]) - 3
    cut_off = ((outlines <= 2) | (outlines >= last)).any(-1).mean(1) > 0.04
    return [
        Blob(contour * step + shift, centroids[k], linears[k], areas[k], bodies[k], sharpness[k], cut_off[k])
        for k, contour in enumerate(contours)
    ]


def merit(blob: Blob) -> float:
    """How much the outline looks like that of exactly one piece."""
    body_area = blob.area * float(blob.body.size.prod())
    return (
        4 * blob.body.straightness + 1.5 * blob.sharpness - 7 * math.log(blob.area) ** 2 - 5 * math.log(body_area) ** 2
    )


def best_apart(blobs: list[Blob], score: Callable[[Blob], float]) -> list[Blob]:
    """The best blob of each group that overlap."""
    kept: list[Blob] = []
    centres, reaches = np.empty((0, 2)), np.empty(0)
    for blob in sorted(blobs, key=score, reverse=True):
        reach = blob.side_px
        if not (np.linalg.norm(centres - blob.centroid, axis=1) < 0.42 * (reaches + reach)).any():
            kept.append(blob)
            centres, reaches = np.vstack([centres, blob.centroid]), np.append(reaches, reach)
    return kept


def holds(blob: Blob, point: Array) -> bool:
    return cv2.pointPolygonTest(blob.contour.astype(np.float32), (float(point[0]), float(point[1])), False) >= 0


def _contours(canvas: Canvas, least_px: float) -> Iterator[Array]:
    contrasts = canvas.contrasts
    outlined = blur(cv2.magnitude(contrasts.colour, contrasts.edges), 0.8) * np.float32(0.8)
    thin = disc(canvas.side_px * 0.04)
    for contrast, has_rim in ((contrasts.colour, False), (contrasts.unshaded, False), (outlined, True)):
        levels = cv2.convertScaleAbs(contrast, alpha=8)
        if canvas.free is not None:
            levels &= canvas.free
        for level in _LEVELS:
            mask = cv2.threshold(levels, level * 8, 255, cv2.THRESH_BINARY)[1]
            if not has_rim:
                mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
            found = _outer_contours(mask, least_px)
            for contour in found:
                yield from _tidied(contour, thin, has_rim, least_px)
            if not found:
                break


def _outer_contours(mask: Array, least_px: float) -> list[Array]:
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return [contour for contour in contours if -cv2.contourArea(contour, oriented=True) > least_px]


def _tidied(contour: Array, thin: Array, has_rim: bool, least_px: float) -> list[Array]:
    """With holes filled, and whiskers such as seams and grain shaved off."""
    left, top, width, height = cv2.boundingRect(contour)
    pad = len(thin)
    mask = np.zeros((height + 2 * pad, width + 2 * pad), np.uint8)
    cv2.drawContours(mask, [contour], 0, 255, cv2.FILLED, offset=(pad - left, pad - top))
    if has_rim:
        mask = cv2.erode(mask, disc(1))
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, thin)
    parts, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left - pad, top - pad))
    return [part for part in parts if cv2.contourArea(part) > least_px]
