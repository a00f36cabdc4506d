"""The recent video, held in memory only, and the choice of a query's frames from it."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from puzzlemate.media import Frame
from puzzlemate.settings.service import FrameSettings

_MAX_RING_BYTES = 120_000_000
_NEARBY_S = 2.0
"""A frame further than this from the question may show another state of the table."""
_TRIES_PER_FRAME = 3


class FrameRing:
    """Overflow rule: the oldest frames go."""

    def __init__(self, keep_s: float) -> None:
        self._keep_s = keep_s + _NEARBY_S
        self._frames: deque[Frame] = deque()
        self._bytes = 0

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._bytes += len(frame.jpeg)
        while self._bytes > _MAX_RING_BYTES or self._frames[0].captured_s < frame.captured_s - self._keep_s:
            self._bytes -= len(self._frames.popleft().jpeg)

    def clear(self) -> None:
        self._frames.clear()
        self._bytes = 0

    def candidates(self, start_s: float, end_s: float, settings: FrameSettings) -> list[Frame]:
        """The frames that a query spoken from `start_s` to `end_s` may use, by capture time."""

        def distance_s(frame: Frame) -> float:
            return max(start_s - frame.captured_s, frame.captured_s - end_s, 0)

        frames = sorted(self._frames, key=lambda frame: frame.captured_s)
        if settings.window == "consecutive":
            onward = [frame for frame in frames if frame.captured_s >= start_s]
            if onward and distance_s(onward[0]) <= _NEARBY_S:
                return onward[: settings.count]
        nearest = sorted((frame for frame in frames if distance_s(frame) <= _NEARBY_S), key=distance_s)
        during = sum(distance_s(frame) == 0 for frame in nearest)
        return sorted(nearest[: max(during, settings.count)], key=lambda frame: frame.captured_s)


def pick_sharp(candidates: Sequence[Frame], count: int) -> tuple[Frame, ...]:
    """The sharpest frame from each of `count` equal stretches."""
    if len(candidates) <= count:
        return tuple(candidates)
    picked = []
    for stretch in np.array_split(np.arange(len(candidates)), count):
        tried = np.unique(np.linspace(stretch[0], stretch[-1], _TRIES_PER_FRAME).round().astype(int))
        picked.append(max((candidates[index] for index in tried[::-1]), key=_sharpness))
    return tuple(picked)


def _sharpness(frame: Frame) -> float:
    # A quarter of the size is quick to decode, and averages out the sensor noise that would pass for detail.
    grey = cv2.imdecode(np.frombuffer(frame.jpeg, np.uint8), cv2.IMREAD_REDUCED_GRAYSCALE_4)
    return -1.0 if grey is None else float(cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item())
