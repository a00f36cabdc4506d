"""Finds hands by their skin, so that they are taken neither for pieces nor for gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from puzzlemate.vision.arrays import Array, disc, drawn, sample
from puzzlemate.vision.photo import Photo

_WORKING_PX = 280
_SQUARE = np.ones((5, 5), np.uint8)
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
    redder, yellower = redness - (table_red - table_green), yellowness - (table_green - table_blue)
    skin = (redness > 0.04) & (redness < 0.62) & (yellowness > -0.06) & (yellowness < 0.2 + 0.7 * redness)
    allowed = (skin & (red > math.log(40))).astype(np.uint8) & ~drawn(excluded, skin.shape, to_photo)
    unlike, pinker = cv2.magnitude(redder, yellower), redder - yellower
    change = cv2.transform(cv2.morphologyEx(logs, cv2.MORPH_GRADIENT, _SQUARE), np.ones((1, 3)) / 3)
    shapes = []
    for mask in (unlike > 0.08, unlike > 0.18, pinker > 0.04, redder > 0.05, np.abs(green - table_green) > 0.35):
        opened = cv2.morphologyEx(allowed & mask, cv2.MORPH_OPEN, disc(2))
        contours, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        shapes += [contour for contour in contours if 0.004 < cv2.contourArea(contour) / mask.size < 0.3]
    hands: list[Hand] = []
    for contour in sorted(shapes, key=cv2.contourArea, reverse=True):
        outline = cv2.transform(contour.astype(np.float32), to_photo)[:, 0]
        if not any(hand.covers(outline[0], 4 / scale) for hand in hands) and _is_hand(contour, change):
            hands.append(Hand(outline, outline[_tip_index(contour[:, 0], skin.shape)]))
    return hands


def _is_hand(contour: Array, change: Array) -> bool:
    if not 0.45 < cv2.contourArea(contour) / cv2.contourArea(cv2.convexHull(contour)) < 0.92:
        return False
    left, top, width, height = cv2.boundingRect(contour)
    inside = np.zeros((height + 2, width + 2), np.uint8)
    cv2.drawContours(inside, [contour], 0, 255, cv2.FILLED, offset=(1 - left, 1 - top))
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3)[1:-1, 1:-1]
    if not _THICKNESS[0] < depth.max() / math.sqrt(change.size) < _THICKNESS[1]:
        return False
    deep = depth > min(4.0, float(depth.max()) / 2)
    within = float(np.percentile(change[top : top + height, left : left + width][deep], 70))
    on_rim = float(np.percentile(sample(change, contour), 30))
    return within < 0.13 and on_rim > max(0.09, 1.8 * within)


def _tip_index(contour: Array, shape: tuple[int, ...]) -> int:
    """An arm enters at the photo's edge, or from below if a sleeve hides it."""
    at_edge = ((contour <= 1) | (contour >= np.array(shape[::-1]) - 2)).any(1)
    arm = contour[at_edge].mean(0) if at_edge.any() else contour[contour[:, 1].argmax()]
    return int(np.linalg.norm(contour - arm, axis=1).argmax())
