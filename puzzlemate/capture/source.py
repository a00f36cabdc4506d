"""What the capture client needs from a device."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from puzzlemate.media import AudioChunk, Frame, Speech
from puzzlemate.protocol import DeviceStatus

Captured = Frame | AudioChunk | DeviceStatus


class Source(Protocol):
    name: str

    def stream(self) -> Generator[Captured, None, None]:
        """Starts the device and yields in real time, stamped by `time.monotonic()`. Closing it stops the device."""


class Loudspeaker(Protocol):
    def play(self, speech: Speech) -> None:
        """Blocks until the clause has been heard, or `stop` is called from another thread."""

    def stop(self) -> None: ...


@dataclass
class RecordingTally:
    frames_seen: int = 0
    """Before any thinning."""
    audio_s: float = 0.0


class Recording(Protocol):
    tally: RecordingTally
    """Of what has been read so far."""

    def read(self) -> Generator[Frame | AudioChunk, None, None]:
        """As fast as it can, in order of capture time, in seconds from the recording's start."""
