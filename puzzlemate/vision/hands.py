"""Finds hands by their skin, so that they are taken neither for pieces nor for gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from puzzlemate.vision.arrays import Array, disc, drawn, sample
from puzzlemate.vision.photo import Photo

_WORKING_PX = 300
_THICKNESS = (0.018, 0.16)
"""Half a palm's width, as a share of the photo's side."""


@dataclass(frozen=True, eq=False)
class Hand:
    outline: Array
    tip: Array
    """The point furthest from the arm."""

    def covers(self, point: Array, margin_px: float = 0) -> bool:
        return cv2.pointPolygonTest(self.outline, (float(point[0]), float(point[1])), True) >= -margin_px


def find_hands(photo: Photo, table: Array, excluded: Sequence[Array] = ()) -> list[Hand]:
    """Smooth, skin-coloured shapes with fingers, of another tint than the BGR colour `table`."""
    scale = min(1.0, _WORKING_PX / math.sqrt(photo.width * photo.height))
    small, to_photo = photo.crop(photo.whole, scale)
    small = cv2.GaussianBlur(small, (3, 3), 0)
    logs = cv2.LUT(small, np.log(np.arange(256, dtype=np.float32) + 8))
    blue, green, red = cv2.split(logs)
    redness, yellowness = red - green, green - blue
    table_blue, table_green, table_red = np.log(table + 8)
    unlike_table = np.hypot(redness - (table_red - table_green), yellowness - (table_green - table_blue)) > 0.08
    skin = (redness > 0.04) & (redness < 0.62) & (yellowness > -0.06) & (yellowness < 0.2 + 0.7 * redness)
    mask = (skin & unlike_table & (red > math.log(40))).astype(np.uint8) * np.uint8(255)
    mask = cv2.morphologyEx(mask & ~drawn(excluded, mask.shape, to_photo), cv2.MORPH_OPEN, disc(2))
    side = math.sqrt(mask.size)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    large = [contour for contour in contours if 0.004 < cv2.contourArea(contour) / mask.size < 0.3]
    hands = []
    for contour in large:
        if _is_hand(contour, logs, side):
            outline = cv2.transform(contour.astype(np.float32), to_photo)[:, 0]
            hands.append(Hand(outline, outline[_tip_index(contour[:, 0], mask.shape)]))
    return hands


def _is_hand(contour: Array, logs: Array, side: float) -> bool:
    inside = np.zeros(logs.shape[:2], np.uint8)
    cv2.drawContours(inside, [contour], 0, 255, cv2.FILLED)
    depth = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    solidity = cv2.contourArea(contour) / cv2.contourArea(cv2.convexHull(contour))
    if not (_THICKNESS[0] < depth.max() / side < _THICKNESS[1] and 0.45 < solidity < 0.92):
        return False
    change = cv2.transform(cv2.morphologyEx(logs, cv2.MORPH_GRADIENT, disc(2)), np.ones((1, 3)) / 3)
    within = float(np.percentile(change[depth > min(4.0, float(depth.max()) / 2)], 70))
    on_rim = float(np.percentile(sample(change, contour), 35))
    return bool(within < 0.13 and on_rim > max(0.1, 1.8 * within))


def _tip_index(contour: Array, shape: tuple[int, ...]) -> int:
    """An arm enters at the photo's edge, or from below if a sleeve hides it."""
    at_edge = ((contour <= 1) | (contour >= np.array(shape[::-1]) - 2)).any(1)
    arm = contour[at_edge].mean(0) if at_edge.any() else contour[contour[:, 1].argmax()]
    return int(np.linalg.norm(contour - arm, axis=1).argmax())
