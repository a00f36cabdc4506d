"""How unlike the table each pixel is, measured against the table's own noise and grain."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from puzzlemate.vision.arrays import Array, blur, fill_in, resize

_LOG = (np.log(np.arange(256) + 24.0) * 64).astype(np.float32)
"""Shadows multiply, so differences are taken between logarithms."""
_FLOOR = 0.35
"""The least spread, in those units, that any table is taken to have."""
_WINDOW = 15
"""Of the median filter, in pixels of the reduced image that it runs on."""


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Maps in standard deviations of the table."""

    colour: Array
    unshaded: Array
    """Colour, forgiving whatever a shadow could explain."""
    edges: Array
    table: Array
    """A small BGR image of the table alone."""


def against_table(
    image: Array, window_px: float, covered: Array | None = None, typical: Array | None = None
) -> Contrasts:
    """`window_px` is about three pieces wide. `covered` is known not to be table; `typical` mostly is."""
    height, width = image.shape[:2]
    table = _table_alone(image, window_px, covered)
    excess = blur(cv2.LUT(image, _LOG), 0.8)
    excess -= resize(np.log(table + 24) * 64, width, height)
    slopes = [cv2.Sobel(excess, -1, dx, 1 - dx, scale=1 / 4) for dx in (1, 0)]

    step = max(1, int(math.sqrt(height * width / 12_000)))
    sparse = (slice(1, None, step), slice(1, None, step))
    usable = (image[sparse].max(-1) > 2) & (image[sparse].min(-1) < 254)
    if typical is not None:
        usable &= typical[sparse] > 0
    if usable.sum() < 50:
        usable[:] = True
    spread = _covariance(np.concatenate([part[sparse][usable] for part in (excess, *slopes)], axis=1))

    shadow = np.ones((3, 3)) * 8**2
    colour = _distance(excess, spread[:3, :3])
    unshaded = _distance(excess, spread[:3, :3] + shadow)
    brighter = cv2.transform(excess, np.ones((1, 3)) / math.sqrt(spread[:3, :3].sum()))
    edges = cv2.magnitude(_distance(slopes[0], spread[3:6, 3:6]), _distance(slopes[1], spread[6:, 6:]))
    return Contrasts(colour, cv2.max(unshaded, brighter), edges * np.float32(math.sqrt(0.5)), table)


def _table_alone(image: Array, window_px: float, covered: Array | None) -> Array:
    """A median keeps ramps and long edges, such as a shadow's or a mat's, and loses whatever is smaller than it."""
    height, width = image.shape[:2]
    size = (width * _WINDOW / window_px, height * _WINDOW / window_px)
    small = resize(cv2.pyrDown(image), *size)
    clear = np.ones(small.shape[:2], bool) if covered is None else resize(covered, *size) == 0
    table = _median(small, clear)
    difference = np.abs(np.log(small + np.float32(24)) - np.log(table + 24)).max(-1)
    alike = difference < max(0.06, 3 * float(np.median(difference)))
    return _median(small, clear & alike, fallback=table)


def _median(small: Array, known: Array, fallback: Array | None = None) -> Array:
    if known.all() or not known.any():
        filled = small
    elif fallback is None:
        filled = fill_in(small.astype(np.float32), known).round().astype(np.uint8)
    else:
        filled = np.where(known[..., None], small, fallback.round().astype(np.uint8))
    return cv2.medianBlur(filled, _WINDOW if fallback is None else 7).astype(np.float32)


def _covariance(samples: Array) -> Array:
    """Of the table alone: pieces and clutter are trimmed away as outliers."""
    floor = np.eye(samples.shape[1]) * _FLOOR**2
    distances = np.einsum("nk,nk->n", samples, samples)
    kept = samples[distances <= np.median(distances)]
    for _ in range(3):
        covariance = kept.T @ kept / len(kept) + floor
        distances = np.einsum("nk,nk->n", samples @ np.linalg.inv(covariance).astype(np.float32), samples)
        kept = samples[distances <= max(22.0, float(distances.min()))]
    return np.asarray(kept.T @ kept / len(kept) + floor)


def _distance(vectors: Array, covariance: Array) -> Array:
    white = cv2.transform(vectors, np.linalg.inv(np.linalg.cholesky(covariance)))
    return cv2.sqrt(cv2.transform(cv2.multiply(white, white), np.full((1, 3), 1 / 3)))
