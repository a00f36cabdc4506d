"""Checks what a device sends, and puts it on the session's clock."""

import math

from puzzlemate.clock import Clock
from puzzlemate.errors import BadInputError, TooLargeError
from puzzlemate.images import image_size
from puzzlemate.media import SAMPLE_RATE, Attention, AudioChunk, Frame, from_pcm16
from puzzlemate.protocol import (
    FROM_DEVICE,
    MAX_AUDIO_MESSAGE_S,
    MAX_FRAME_PIXELS,
    MAX_MESSAGES_PER_S,
    PROTOCOL_VERSION,
    AudioHeader,
    DeviceStatus,
    FrameHeader,
    Hello,
    Playback,
    decode,
)

_MAX_AHEAD_S = 10.0
_MAX_BYTES_PER_S = 40_000_000
_MAX_AUDIO_SPEED = 2.0
_BURST_S = 10.0
"""A link that stalled delivers its backlog at once, which is no flood."""
_DRIFT_WINDOW_S = 30.0
_MAX_SLEW_S = 0.006
"""A window: 200 parts per million, well above the drift of a quartz clock."""


class FloodError(TooLargeError):
    pass


class Allowance:
    """A token bucket."""

    def __init__(self, per_s: float, what: str, clock: Clock, burst_s: float = _BURST_S) -> None:
        self._per_s = per_s
        self._what = what
        self._clock = clock
        self._left = self._most = per_s * burst_s
        self._filled_s = clock.now()

    def spend(self, amount: float = 1) -> None:
        now_s = self._clock.now()
        self._left = min(self._most, self._left + (now_s - self._filled_s) * self._per_s) - amount
        self._filled_s = now_s
        if self._left < 0:
            raise FloodError(f"Too much at once: the limit is {self._per_s:,.0f} {self._what} a second.")


class DeviceClock:
    """Follows the drift between two clocks by holding the least delay of the sound at what it was at first."""

    def __init__(self, device_now_s: float, clock: Clock) -> None:
        self._clock = clock
        self._offset_s = clock.now() - device_now_s
        self._window_end_s = clock.now() + _DRIFT_WINDOW_S
        self._least_delay_s = math.inf
        self._first_delay_s: float | None = None

    def to_session(self, captured_s: float) -> float:
        session_s = captured_s + self._offset_s
        if session_s > self._clock.now() + _MAX_AHEAD_S:
            raise BadInputError("Bad message: captured_s is in the future. Use the clock that hello's clock_s read.")
        return session_s

    def sound_arrived(self, end_s: float) -> None:
        now_s = self._clock.now()
        self._least_delay_s = min(self._least_delay_s, now_s - end_s)
        if now_s >= self._window_end_s:
            if self._first_delay_s is None:
                self._first_delay_s = self._least_delay_s
            self._offset_s += max(-_MAX_SLEW_S, min(_MAX_SLEW_S, self._least_delay_s - self._first_delay_s))
            self._window_end_s, self._least_delay_s = now_s + _DRIFT_WINDOW_S, math.inf


class DeviceIntake:
    """One connection's worth, begun by its first message."""

    def __init__(self, first_message: str | bytes, clock: Clock, waited_s: float = 0.0) -> None:
        """`waited_s` is how long ago that message arrived: taking up a session can take seconds."""
        hello, _ = decode(first_message, FROM_DEVICE)
        if not isinstance(hello, Hello):
            raise BadInputError("Bad message: the first one must be hello.")
        if hello.protocol != PROTOCOL_VERSION:
            raise BadInputError(f"This server speaks protocol {PROTOCOL_VERSION}, not {hello.protocol}. Upgrade it.")
        self.name = hello.device
        self._clock = DeviceClock(hello.clock_s + waited_s, clock)
        self._messages = Allowance(MAX_MESSAGES_PER_S, "messages", clock, burst_s=3)
        self._bytes = Allowance(_MAX_BYTES_PER_S, "bytes", clock)
        self._audio = Allowance(_MAX_AUDIO_SPEED, "seconds of sound", clock, burst_s=2 * _BURST_S)

    def read(self, data: str | bytes) -> AudioChunk | Frame | Playback | DeviceStatus:
        self._messages.spend()
        self._bytes.spend(len(data))
        message, payload = decode(data, FROM_DEVICE)
        match message:
            case AudioHeader():
                return self._sound(message, payload)
            case FrameHeader():
                return self._frame(message, payload)
            case Hello():
                raise BadInputError("Bad message: hello comes once.")
        return message

    def _sound(self, header: AudioHeader, pcm: bytes) -> AudioChunk:
        if len(pcm) % 2 or len(pcm) > 2 * SAMPLE_RATE * MAX_AUDIO_MESSAGE_S:
            raise BadInputError(f"Bad message: audio must be 16-bit samples, at most {MAX_AUDIO_MESSAGE_S} s of them.")
        self._audio.spend(len(pcm) / 2 / SAMPLE_RATE)
        chunk = AudioChunk(from_pcm16(pcm), self._clock.to_session(header.captured_s))
        self._clock.sound_arrived(chunk.end_s)
        return chunk

    def _frame(self, header: FrameHeader, jpeg: bytes) -> Frame:
        if not jpeg.startswith(b"\xff\xd8\xff"):
            raise BadInputError("Bad message: a frame must be a JPEG.")
        image_size(jpeg, "The frame", MAX_FRAME_PIXELS)
        return Frame(jpeg, self._clock.to_session(header.captured_s), Attention(header.gaze_xy, header.fingertip_xy))
