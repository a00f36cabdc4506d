"""Fits a piece's rectangular body to its outline, and tells flat sides from those with a tab or a socket."""

from dataclasses import dataclass

import numpy as np

from puzzlemate.vision.arrays import Array, rotations

POINTS = 80
_OUTWARD = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]], np.float32)
"""Right, bottom, left, top: each is the one before turned a quarter clockwise."""
_ANGLES = np.radians(np.arange(0, 90, 3, dtype=np.float32))
_OFFSETS = np.linspace(0.15, 0.85, 29, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Body:
    centre: Array
    angle: float
    """Of its sides, clockwise in radians."""
    size: Array
    straightness: float
    """The share of the rectangle's corner stretches along which the outline runs."""
    relief: Array
    """For each side, how far the middle sticks out (a tab) or in (negative, a socket), relative to the piece."""


def evenly_spaced(contour: Array) -> Array:
    """A closed contour as POINTS points, running clockwise."""
    closed = np.concatenate([contour, contour[:1]]).astype(np.float32)
    steps = np.diff(closed, axis=0)
    along = np.concatenate([[0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])
    wanted = np.arange(POINTS) * (along[-1] / POINTS)
    points = np.column_stack([np.interp(wanted, along, closed[:, axis]) for axis in (0, 1)])
    clockwise = closed[:-1, 0] @ closed[1:, 1] > closed[1:, 0] @ closed[:-1, 1]
    return points if clockwise else points[::-1]


def fit_bodies(outlines: Array) -> list[Body]:
    """Each of the K x POINTS x 2 outlines is centred on its centroid and scaled to unit area."""
    outlines = outlines.astype(np.float32)
    tangents = np.roll(outlines, -1, 1) - np.roll(outlines, 1, 1)
    spacing = np.linalg.norm(tangents, axis=-1).mean(1) / 2
    normals = np.arctan2(-tangents[..., 0], tangents[..., 1])
    votes = np.exp(2.5 * (np.cos(4 * (normals[..., None] - _ANGLES)) - 1))
    peak = votes.sum(1).argmax(1)
    nearby = votes[np.arange(len(votes)), :, peak]
    angles = np.angle((nearby * np.exp(4j * normals)).sum(1)).astype(np.float32) / 4
    upright = outlines @ rotations(angles)

    depth = upright @ _OUTWARD.T
    facing = np.exp(
        10
        * (np.cos((normals - angles[:, None])[..., None] - np.float32(np.pi / 2) * np.arange(4, dtype=np.float32)) - 1)
    )
    closeness = np.exp(-(((depth[..., None] - _OFFSETS) / 0.05) ** 2))
    across = np.roll(depth, 1, -1)
    support = np.einsum("kps,kpso->kso", facing * np.clip(np.abs(across) * 5 - 0.3, 0.1, 1), closeness)
    offsets = _OFFSETS[support.argmax(-1)]
    lengths = offsets + np.roll(offsets, 2, 1)
    covered = support.max(-1) * spacing[:, None] / (0.5 * np.roll(lengths, 1, 1))
    middles = (offsets - np.roll(offsets, 2, 1)) / 2

    beyond = depth - offsets[:, None]
    facing_middle = (np.abs(across - np.roll(middles, 1, 1)[:, None]) < 0.16) & (beyond > -0.4)
    outmost = np.where(facing_middle, beyond, -0.4).max(1)
    inmost = np.where(facing_middle & (facing > 0.3), beyond, 0).min(1)
    relief = np.where(outmost > 0.1, outmost, np.minimum(inmost, outmost))
    centres = np.einsum("kij,kj->ki", rotations(angles), middles[:, :2])
    straightness = np.minimum(covered, 1).mean(1)
    return [
        Body(centres[k], float(angles[k]), lengths[k, :2], float(straightness[k]), relief[k])
        for k in range(len(angles))
    ]
