"""The listening state machine of one session: nothing, a passage being watched, or an open query."""

import math
from typing import Protocol

from puzzlemate.media import AudioChunk, Samples
from puzzlemate.settings.speech import ListeningSettings
from puzzlemate.speech.ear import Ear
from puzzlemate.speech.echo import OwnVoice
from puzzlemate.speech.hearing import Closed, Heard, Ignored, Talking, Thanked, Woke
from puzzlemate.speech.passage import Passage
from puzzlemate.speech.query import Opening, OpenQuery
from puzzlemate.speech.vad import VoiceDetector
from puzzlemate.speech.words import Transcriber

_WAKE_PHRASE_S = 1.5
_NEW_TIMELINE_S = 1.0
_TALKING_AFTER_S = 0.4


class WakeSpotter(Protocol):
    def spots(self, frame: Samples) -> bool:
        """Fed every frame; true once as each wake phrase ends."""


class Listener:
    """Synchronous, for one thread at a time. It counts audio and never wall time, so a replay repeats exactly."""

    def __init__(
        self,
        settings: ListeningSettings,
        detector: VoiceDetector,
        transcriber: Transcriber,
        spotter: WakeSpotter | None = None,
    ) -> None:
        self._settings, self._spotter = settings, spotter
        self._ear = Ear(detector, transcriber)
        self._own = OwnVoice()
        self._state: Passage | OpenQuery | None = None
        self._follow_up_until_s = self._dealt_with_s = self._reported_burst_s = -math.inf
        self._wake_forced = False

    @property
    def in_follow_up(self) -> bool:
        """Whether a question begun now would need no wake phrase."""
        return not self._own.speaking and self._ear.now_s < self._follow_up_until_s

    def feed(self, chunk: AudioChunk) -> list[Heard]:
        """Takes chunks of any size. A gap in capture time counts as silence. Whisper runs inside this call."""
        events: list[Heard] = []
        if chunk.captured_s < self._ear.now_s - _NEW_TIMELINE_S:
            events += [Ignored(chunk.captured_s, "no_question")] if isinstance(self._state, OpenQuery) else []
            own = self._own
            self.reset()
            if own.speaking:  # the answer plays on, whatever the microphone's clock does
                self._own = own
        for frame in self._ear.hear(chunk):
            events += self._step(frame)
        return events

    def speaking(self, text: str) -> None:
        """The assistant is audibly saying `text`, all of the answer so far. Only the wake phrase is listened for."""
        self._own.say(text)

    def finished_speaking(self, at_s: float, follow_up: bool) -> None:
        """Also opens the follow-up window where nothing was said, as after thinking aloud."""
        self._own.stop(at_s)
        window_s = self._settings.follow_up_s
        if not follow_up or window_s == 0:
            self._follow_up_until_s = -math.inf
        else:
            self._follow_up_until_s = math.inf if window_s == "session" else at_s + window_s

    def force_wake(self) -> None:
        """The next audio brings Woke, and the next speech is a query."""
        self._wake_forced = True

    def reset(self) -> None:
        """Drops whatever is open, without an event."""
        self._ear.forget()
        self._own = OwnVoice()
        self._state, self._wake_forced = None, False
        self._follow_up_until_s = self._dealt_with_s = -math.inf

    def _step(self, frame: Samples) -> list[Heard]:
        events = self._notice_talking()
        spotted = self._spotter is not None and self._spotter.spots(frame)
        if self._wake_forced or spotted:
            events += self._wake(forced=self._wake_forced)
        if self._state is None and self._ear.speech_end_s > self._dealt_with_s:
            start_s = max(self._ear.burst_start_s, self._dealt_with_s)
            self._state = Passage(start_s, self._ear, self._own, self._settings, wake_by_text=self._spotter is None)
        if isinstance(self._state, Passage):
            outcome = self._state.step(self._follow_up_until_s)
            events += self._open(outcome) if isinstance(outcome, Opening) else [outcome] if outcome else []
        if isinstance(self._state, OpenQuery):
            events += self._state.step()
        if events and isinstance(events[-1], Closed | Thanked | Ignored):
            self._state, self._dealt_with_s = None, self._ear.speech_end_s
            if isinstance(events[-1], Closed) and self._settings.follow_up_s != "session":
                self._follow_up_until_s = -math.inf
        return events

    def _notice_talking(self) -> list[Heard]:
        ear = self._ear
        if ear.burst_start_s == self._reported_burst_s or not ear.speech_end_s >= ear.burst_start_s + _TALKING_AFTER_S:
            return []
        self._reported_burst_s = ear.burst_start_s
        return [] if self._own.speaking or ear.stopped else [Talking(ear.now_s)]

    def _wake(self, forced: bool) -> list[Heard]:
        ear, state = self._ear, self._state
        self._wake_forced = False
        if isinstance(state, OpenQuery):
            return state.address()
        over_echo = self._own.may_echo(ear.now_s - (0 if forced else _WAKE_PHRASE_S))
        if forced:
            mid_speech = not ear.stopped and not over_echo
            start_s = max(ear.burst_start_s, ear.now_s - 2 * _WAKE_PHRASE_S) if mid_speech else None
            return self._open(Opening(start_s, over_echo=over_echo))
        if state is None or (over_echo and self._own.said_wake()):
            return []
        start_s = min(max(state.start_s, ear.now_s - _WAKE_PHRASE_S), ear.speech_end_s)
        return self._open(Opening(start_s, has_wake_phrase=True, over_echo=over_echo))

    def _open(self, opening: Opening) -> list[Heard]:
        self._own.stop(self._ear.now_s)
        self._state = OpenQuery(opening, self._ear, self._own, self._settings)
        return [] if opening.follow_up else [Woke(self._ear.now_s)]
