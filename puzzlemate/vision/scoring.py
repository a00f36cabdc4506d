"""Turns the cues about each pose into log odds against "this thing is not in the picture"."""

import math

import numpy as np

from puzzlemate.vision.align import Fit
from puzzlemate.vision.arrays import Array, turn_of
from puzzlemate.vision.cutout import Cutout
from puzzlemate.vision.reference import Reference

WEIGHTS = {
    # cue: (beside a board, with no board)
    "explained": (1.75, 1.82),
    "detail": (3.27, 4.14),
    "tint": (-1.20, -0.62),
    "light": (-0.95, -0.40),
    "contrast": (0.00, 0.00),
    "seams": (0.30, 0.31),
    "shape": (1.68, 1.15),
    "explained_inside": (1.32, 1.95),
    "knobs": (0.00, 0.05),
    "sharpness": (0.00, 0.00),
    "wrong_size": (-3.57, -3.51),
    "flat_inside": (-0.58, -0.86),
    "knob_outside": (-1.69, -0.70),
    "off_centre": (-0.33, -0.70),
    "warped": (0.00, 0.00),
    "texture": (-0.55, -0.50),
    "straightness": (0.00, 0.00),
    "constant": (2.59, 2.06),
}
_TABLE = np.array(list(WEIGHTS.values()))


def log_odds(cues: Array, beside_board: bool) -> Array:
    return np.asarray(cues @ _TABLE[:, 0 if beside_board else 1])


def cues_of(reference: Reference, cutout: Cutout, fit: Fit, seams: Array, shape: Array | None) -> Array:
    """Poses x cues, in the order of WEIGHTS."""
    linear, places = fit.poses[..., :2], fit.poses[..., 2]
    turns = turn_of(linear)
    slots = reference.slot_index(places)
    stretch = np.log(np.linalg.svd(linear, compute_uv=False) + 1e-6)
    if shape is not None:
        flat_inside, knob_outside = side_clashes(reference, cutout, slots, quarters_of(turns))
        off_centre = ((places - reference.centres[slots]) ** 2).sum(1)
    else:
        flat_inside = knob_outside = np.zeros(len(places))
        off_centre = np.full(len(places), 0.02)
        stretch -= stretch.mean(1, keepdims=True)
    cues = {
        "explained": fit.explained,
        "detail": np.arctanh(0.97 * fit.detail),
        "tint": np.log1p((fit.tint_error / 0.03) ** 2),
        "light": np.log1p((fit.light_error / 0.15) ** 2),
        "contrast": np.log1p((fit.contrast_error / 0.3) ** 2),
        "seams": seams,
        "shape": 0 if shape is None else shape,
        "explained_inside": fit.explained_inside,
        "knobs": min(cutout.blob.body.knobs, 3),
        "sharpness": math.log(cutout.blob.sharpness + 0.1),
        "wrong_size": 0 if shape is None else min(abs(math.log(cutout.blob.area)), 0.7),
        "flat_inside": flat_inside,
        "knob_outside": knob_outside,
        "off_centre": np.log1p(off_centre / 0.1**2),
        "warped": np.log1p(((stretch**2).sum(1) + (np.sin(2 * turns) / 2) ** 2) / 0.08**2),
        "texture": fit.texture,
        "straightness": cutout.blob.body.straightness,
        "constant": 1.0,
    }
    return np.column_stack([np.broadcast_to(cues[name], len(places)) for name in WEIGHTS])


def quarters_of(turns: Array) -> Array:
    return np.asarray(np.round(turns / (np.pi / 2)).astype(int) % 4)


def side_clashes(reference: Reference, cutout: Cutout, slots: Array, quarters: Array) -> tuple[Array, Array]:
    """How many flat sides would face a neighbour, and how many tabs or sockets would face the picture's edge."""
    knobbly = np.clip((np.abs(cutout.blob.body.relief) - 0.07) / 0.08, 0, 1)
    if knobbly.sum() < 0.5:  # cut with straight lines, so its sides say nothing
        return np.zeros(slots.shape), np.zeros(slots.shape)
    rows, cols = np.divmod(slots, reference.lattice.cols)
    on_edge = np.stack(
        [cols == reference.lattice.cols - 1, rows == reference.lattice.rows - 1, cols == 0, rows == 0], -1
    )
    facing = knobbly[(np.arange(4) - quarters[..., None]) % 4]
    return ((1 - facing) * ~on_edge).sum(-1), (facing * on_edge).sum(-1)
