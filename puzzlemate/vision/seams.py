"""Cut lines and the rims of gaps. They place a plain piece, whose colours fit anywhere in the sky."""

import cv2
import numpy as np

from puzzlemate.vision.arrays import Array, blur, pixel_grid, resize
from puzzlemate.vision.cells import Reading
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.reference import Layer, Reference

_PX = 44
_MARGIN = 0.25
_NUDGES = (pixel_grid(3, 3).reshape(-1, 2) - 1) * 0.04


def in_reference(reference: Reference, px_per_side: float = _PX) -> Layer:
    """A photo of the assembled puzzle shows its cuts, as dark or bright lines."""
    grey = _log_grey(reference.resized(2 * px_per_side))
    ridges = resize(np.abs(blur(grey, 0.8) - blur(grey, 2)), grey.shape[1] / 2, grey.shape[0] / 2)
    return Layer(_evened(ridges, 0.004), reference.extent)


def on_board(photo: Photo, reference: Reference, reading: Reading) -> Layer:
    """Dark lines that the picture does not explain, and steps round each gap."""
    extent = reference.extent + 2 * _MARGIN
    width, height = (extent * _PX).round().astype(int)
    view, _ = reading.plane.rectify(photo, np.full(2, -_MARGIN), extent, (int(width), int(height)))
    seen = blur(_log_grey(np.maximum(reading.colours(view), 0)), 0.7)
    pad = round(_MARGIN * _PX)
    picture = cv2.copyMakeBorder(
        resize(reference.board_image, width - 2 * pad, height - 2 * pad), pad, pad, pad, pad, cv2.BORDER_REPLICATE
    )
    expected = blur(_log_grey(picture), 1.1)
    square = np.ones((5, 5), np.uint8)
    lines = cv2.morphologyEx(seen, cv2.MORPH_BLACKHAT, square) - cv2.morphologyEx(expected, cv2.MORPH_BLACKHAT, square)

    placed = resize(
        reading.pictured.reshape(reference.lattice).astype(np.float32).repeat(8, 0).repeat(8, 1),
        width - 2 * pad,
        height - 2 * pad,
    )
    near_gap = cv2.dilate(1 - np.pad(placed, pad, mode="edge"), np.ones((_PX * 2 // 3,) * 2, np.uint8))
    near_gap = np.maximum(
        near_gap, np.pad(np.zeros((height - 2 * pad - 6, width - 2 * pad - 6), np.float32), pad + 3, constant_values=1)
    )
    colours = blur(cv2.LUT(view, np.log(np.arange(256, dtype=np.float32) + 24)), 0.7)
    steps = cv2.transform(
        cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), np.full((1, 3), 0.2)
    )
    steps -= 0.6 * cv2.morphologyEx(expected, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return Layer(_evened(np.maximum(np.maximum(lines, steps * near_gap), 0), 0.006), reference.extent, _MARGIN)


def agreement(seams: Layer, knobs: list[Array], poses: Array) -> Array:
    """Under each pose, how many tabs and sockets follow a seam, less how many would if they pointed the other way."""
    total = np.zeros(len(poses))
    for both_ways in knobs:
        nudged = (both_ways[:, None] + _NUDGES[:, None]).reshape(-1, 2)
        values = seams.under(poses, nudged).reshape(len(poses), 2, len(_NUDGES), -1)
        followed = np.einsum("kwnp->kwn", values).max(2) / both_ways.shape[1]
        total += np.clip(followed[:, 0] - followed[:, 1], -0.6, 0.6)
    return total


def _log_grey(image: Array) -> Array:
    return np.asarray(np.log(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32) + 24))


def _evened(strength: Array, floor: float) -> Array:
    """About 0 at random and 1 on a seam, in busy and in plain parts alike."""
    window = (_PX // 2 + 1,) * 2
    relative = np.minimum(strength / (2.5 * cv2.blur(strength, window) + floor), 1)
    return np.asarray(2 * (blur(relative, 1.0) - cv2.blur(relative, window)))
