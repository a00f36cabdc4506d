"""Maps a device's timestamps to this machine's clock."""

import threading
from collections import deque

_WINDOW_S = 10.0
_RESTART_S = 5.0


class DeviceClock:
    """Delays only ever add, so the quickest recent arrival gives the offset between the clocks.

    Taking it from the last ten seconds follows their drift. Sound and picture share one, and so stay aligned.
    """

    def __init__(self, least_delay_s: float = 0.0) -> None:
        self._least_delay_s = least_delay_s
        self._candidates: deque[tuple[float, float]] = deque()
        """Arrival time and offset, both rising, so the first holds the least offset."""
        self._latest_device_s = float("-inf")
        self._lock = threading.Lock()

    def observe(self, device_s: float, arrived_s: float) -> float:
        """The time by this machine's clock of something stamped `device_s`."""
        offset_s = arrived_s - device_s
        with self._lock:
            if device_s < self._latest_device_s - _RESTART_S:
                self._candidates.clear()
            self._latest_device_s = device_s
            while self._candidates and self._candidates[-1][1] >= offset_s:
                self._candidates.pop()
            self._candidates.append((arrived_s, offset_s))
            while self._candidates[0][0] < arrived_s - _WINDOW_S:
                self._candidates.popleft()
        return self.to_host(device_s)

    def to_host(self, device_s: float) -> float:
        """Needs one observation first."""
        with self._lock:
            return device_s + self._candidates[0][1] - self._least_delay_s
