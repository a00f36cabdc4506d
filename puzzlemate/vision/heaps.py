"""Parts pieces that touch."""

import cv2
import numpy as np

from puzzlemate.vision.blobs import Blob, Canvas, Metric, describe

_MOST_PIECES = 12


def split(heap: Blob, canvas: Canvas, metric: Metric) -> list[Blob]:
    """Grows one piece from each of the heap's thickest places, stopping at the strongest edges between them."""
    if heap.area > _MOST_PIECES:
        return []
    contour = ((heap.contour - canvas.to_photo[:, 2]) / np.diag(canvas.to_photo)).round().astype(np.int32)
    left, top, width, height = cv2.boundingRect(contour)
    mask = np.zeros((height + 2, width + 2), np.uint8)
    cv2.fillPoly(mask, [contour], 1, offset=(1 - left, 1 - top))
    side = (float(mask.sum()) / heap.area) ** 0.5
    depth = cv2.GaussianBlur(cv2.distanceTransform(mask, cv2.DIST_L2, 3), (0, 0), side / 8)
    centres = []
    while len(centres) < round(heap.area + 0.2) and depth.max() > 0.12 * side:
        centres.append(cv2.minMaxLoc(depth)[3])
        cv2.circle(depth, centres[-1], round(0.8 * side), 0, cv2.FILLED)
    if len(centres) < 2:
        return []
    pixels = np.argwhere(mask)[:, ::-1]
    means = np.array(centres, float)
    for _ in range(3):
        owners = np.linalg.norm(pixels[:, None] - means, axis=2).argmin(1)
        means = np.array([pixels[owners == k].mean(0) if (owners == k).any() else means[k] for k in range(len(means))])
    parts = []
    for owner in range(len(means)):
        part = np.zeros_like(mask)
        part[tuple(pixels[owners == owner].T[::-1])] = 1
        contours, _ = cv2.findContours(part, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left - 1, top - 1))
        parts += sorted(contours, key=cv2.contourArea)[-1:]
    return describe(parts, canvas, metric)
