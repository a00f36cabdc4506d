"""The last few seconds of one microphone: where the speech is, and transcripts of it within a CPU allowance."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from puzzlemate.media import SAMPLE_RATE, AudioChunk, Samples
from puzzlemate.speech.vad import FRAME, FRAME_S, VoiceDetector
from puzzlemate.speech.words import Transcriber, Transcript

STOP_S = 0.19
"""Silence after which the speaker has stopped, for now."""
LONGEST_WINDOW_S = 8.0
PRE_ROLL_S = 0.3
"""Kept before detected speech, which misses a soft first sound."""

_POST_ROLL_S = 0.25
_KEPT_FRAMES = round(12 / FRAME_S)
_ONSET_FRAMES = 3
_STAMP_JITTER_S = 0.1
_MOST_LOOKS, _RESERVED_LOOKS, _SECONDS_PER_LOOK = 8.0, 3.0, 3.0


@dataclass(frozen=True, eq=False)
class _Frame:
    start_s: float
    samples: Samples


@dataclass(frozen=True)
class Look:
    transcript: Transcript
    start_s: float
    """When the transcribed sound starts."""
    speech_start_s: float
    ms: float

    def word_start_s(self, word: int) -> float:
        return self.start_s + self.transcript.start_s(word) if word else self.speech_start_s


class Ear:
    def __init__(self, detector: VoiceDetector, transcriber: Transcriber) -> None:
        self.now_s = 0.0
        self.burst_start_s = self.speech_end_s = -np.inf
        """The latest stretch of speech without a stop in it."""
        self._detector, self._transcriber = detector, transcriber
        self._frames: deque[_Frame] = deque(maxlen=_KEPT_FRAMES)
        self._unframed = np.zeros(0, np.float32)
        self._origin_s, self._framed = 0.0, 0
        self._speech_frames = 0
        self._looks = _MOST_LOOKS

    @property
    def quiet_s(self) -> float:
        return self.now_s - self.speech_end_s

    @property
    def stopped(self) -> bool:
        return self.quiet_s >= STOP_S

    @property
    def can_look(self) -> bool:
        return self._looks >= 1

    @property
    def can_spare_look(self) -> bool:
        """Looks that only save time stop early, which leaves some for a question asked amid chatter."""
        return self._looks >= 1 + _RESERVED_LOOKS

    def quiet_for(self, seconds: float) -> bool:
        """Waits a moment longer where speech may be just starting."""
        return self.quiet_s >= seconds + (_ONSET_FRAMES * FRAME_S if self._speech_frames else 0)

    def hear(self, chunk: AudioChunk) -> Iterator[Samples]:
        """Advances by one frame for each that it yields. Time counts samples, and follows the stamps over a gap."""
        expected_s = self._origin_s + (self._framed + len(self._unframed)) / SAMPLE_RATE
        if (not self._frames and not len(self._unframed)) or abs(chunk.captured_s - expected_s) > _STAMP_JITTER_S:
            self._origin_s, self._framed = chunk.captured_s - len(self._unframed) / SAMPLE_RATE, 0
        sound = np.concatenate([self._unframed, np.nan_to_num(chunk.samples).clip(-1, 1)], dtype=np.float32)
        whole = len(sound) - len(sound) % FRAME
        self._unframed = sound[whole:].copy()
        for offset in range(0, whole, FRAME):
            frame = sound[offset : offset + FRAME].copy()
            self._advance(frame)
            yield frame

    def look(self, from_s: float, to_s: float | None = None, *, rough: bool = False) -> Look:
        to_s = self.speech_end_s + _POST_ROLL_S if to_s is None else to_s
        frames = [frame for frame in self._frames if from_s <= frame.start_s < to_s] or [self._frames[-1]]
        if not rough:
            self._looks = max(0.0, self._looks - 1)
        began = time.perf_counter()
        transcript = self._transcriber.transcribe(np.concatenate([frame.samples for frame in frames]), rough)
        return Look(transcript, frames[0].start_s, from_s + PRE_ROLL_S, (time.perf_counter() - began) * 1000)

    def quietest_moment_s(self, within_s: float) -> float:
        """Where unbroken speech can best be cut between words."""
        recent = list(self._frames)[-round(within_s / FRAME_S) :]
        return min(recent, key=lambda frame: float(np.square(frame.samples).mean())).start_s

    def forget(self) -> None:
        self._frames.clear()
        self._unframed = self._unframed[:0]
        self.burst_start_s = self.speech_end_s = -np.inf
        self._speech_frames = 0

    def _advance(self, frame: Samples) -> None:
        start_s = self._origin_s + self._framed / SAMPLE_RATE
        self._framed += FRAME
        if start_s - self.now_s > _STAMP_JITTER_S:
            self._speech_frames = 0
        self.now_s = max(self.now_s, start_s + FRAME_S) if self._frames else start_s + FRAME_S
        self._frames.append(_Frame(start_s, frame))
        self._looks = min(_MOST_LOOKS, self._looks + FRAME_S / _SECONDS_PER_LOOK)
        self._speech_frames = self._speech_frames + 1 if self._detector.is_speech(frame) else 0
        if self._speech_frames and not self.stopped:
            self.speech_end_s = self.now_s
        elif self._speech_frames >= _ONSET_FRAMES:
            self.burst_start_s, self.speech_end_s = self.now_s - _ONSET_FRAMES * FRAME_S, self.now_s
