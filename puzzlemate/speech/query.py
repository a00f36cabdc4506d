"""One open query: its transcript as it grows, and when it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from puzzlemate.settings.speech import ListeningSettings
from puzzlemate.speech.ear import LONGEST_WINDOW_S, PRE_ROLL_S, Ear, Look
from puzzlemate.speech.echo import OwnVoice
from puzzlemate.speech.grammar import LEAD_INS, opens_request, sounds_complete
from puzzlemate.speech.hearing import Closed, Heard, Ignored, Partial, Paused, Query, Resumed, Thanked, Woke
from puzzlemate.speech.thanks import is_thanks, thanks_wait_s
from puzzlemate.speech.wake import after_last_wake, find_wakes, known_wake, repeated_wake
from puzzlemate.speech.words import Word, as_written, normalised

_QUESTION_WAIT_S = 8.0
_PARTIAL_EVERY_S = 1.8
_SETTLE_AFTER_S = 5.0
_SLOW_STOP_S = 0.6
"""The stop that is waited for once the CPU allowance is spent."""
_HESITATION_S = 1.0


@dataclass(frozen=True)
class Opening:
    """How a query began."""

    start_s: float | None
    """None where the wake was forced and nobody has spoken yet."""
    follow_up: bool = False
    has_wake_phrase: bool = False
    over_echo: bool = False
    look: Look | None = None
    """The latest speech, where it has been transcribed already."""
    first_word: int = 0


@dataclass(frozen=True)
class _Text:
    raw: Sequence[Word] = ()
    question: Sequence[Word] = ()

    def __add__(self, later: "_Text") -> "_Text":
        return _Text(_join(self.raw, later.raw), _join(self.question, later.question))


def _join(earlier: Sequence[Word], later: Sequence[Word]) -> list[Word]:
    return [*earlier[:-1], *(Word(word.written, f"{word.after} ") for word in earlier[-1:]), *later]


class OpenQuery:
    """Only the latest window is transcribed again as speech goes on; earlier ones are settled."""

    def __init__(self, opening: Opening, ear: Ear, own: OwnVoice, settings: ListeningSettings) -> None:
        self._ear, self._own, self._settings = ear, own, settings
        self.follow_up = opening.follow_up
        self._over_echo, self._wake_in_window = opening.over_echo, opening.has_wake_phrase
        self._start_s = opening.start_s
        self._opened_s = self._looked_s = ear.now_s
        self._window_s = ear.now_s if opening.start_s is None else opening.start_s - PRE_ROLL_S
        self._heard_to_s = ear.now_s if opening.start_s is None else self._window_s
        self._settled = self._latest = _Text()
        self._sure, self._ms, self._hesitated, self._complete = True, 0.0, False, False
        self._resting = opening.start_s is None
        """All speech so far is transcribed."""
        self._paused: Query | None = None
        self._partial = ""
        self._events: list[Heard] = []
        if opening.look:
            self._read(opening.look, opening.first_word)
            if ear.stopped and not opening.over_echo:
                self._pause()

    def step(self) -> list[Heard]:
        """Call after each frame, until Closed, Thanked or Ignored."""
        self._over_echo |= self._own.speaking
        if self._ear.speech_end_s > self._heard_to_s:
            self._follow_speech()
        if self._is_over():
            self._end()
        events, self._events = self._events, []
        return events

    def address(self) -> list[Heard]:
        """A follow-up becomes a query that was put to the assistant, and so cannot be taken for thinking aloud."""
        if not self.follow_up:
            return []
        self.follow_up, now_s = False, self._ear.now_s
        if self._paused is None:
            return [Woke(now_s)]
        self._paused = replace(self._paused, follow_up=False)
        return [Resumed(now_s), Woke(now_s), Paused(now_s, self._paused)]

    @property
    def _text(self) -> _Text:
        text = self._settled + self._latest
        return _Text(text.raw, after_last_wake(text.question))

    @property
    def _asks_nothing(self) -> bool:
        return not self._text.question or (
            not self.follow_up and all(word.plain in LEAD_INS - {"yes", "yeah"} for word in self._text.question)
        )

    def _follow_speech(self) -> None:
        ear = self._ear
        if self._start_s is None:
            self._start_s = ear.burst_start_s
        if self._resting:
            self._resume()
        if ear.stopped and (ear.can_spare_look or ear.quiet_s >= _SLOW_STOP_S or (not self.follow_up and ear.can_look)):
            self._transcribe()
            self._pause()
        elif ear.now_s - self._window_s >= LONGEST_WINDOW_S and not ear.stopped:
            cut_s = ear.quietest_moment_s(within_s=1.5)
            self._transcribe(cut_s)
            self._settle(cut_s)
        elif ear.quiet_s == 0 and ear.can_spare_look and ear.now_s - self._looked_s >= _PARTIAL_EVERY_S:
            self._transcribe()

    def _resume(self) -> None:
        ear = self._ear
        self._resting, self._looked_s = False, ear.now_s
        if self._paused:
            self._events.append(Resumed(ear.now_s))
            self._paused = None
            self._hesitated |= ear.burst_start_s - self._heard_to_s >= _HESITATION_S
        only_wake_so_far = not self._latest.question
        if only_wake_so_far or ear.burst_start_s - self._window_s > _SETTLE_AFTER_S:
            self._settle(max(self._heard_to_s, ear.burst_start_s - PRE_ROLL_S))

    def _settle(self, next_window_s: float) -> None:
        self._settled, self._latest = self._text, _Text()
        self._window_s, self._wake_in_window = next_window_s, False

    def _transcribe(self, to_s: float | None = None) -> None:
        """A follow-up that turns out to hold the wake phrase starts again from there."""
        ear = self._ear
        look = ear.look(self._window_s, to_s)
        wake = next(find_wakes(look.transcript, finished=ear.stopped), None) if self.follow_up else None
        if not wake or (self._own.may_echo(self._window_s) and self._own.said_wake(wake.rest)):
            self._read(look)
            return
        self._events.append(Woke(ear.now_s))
        self.follow_up, self._wake_in_window, self._settled = False, True, _Text()
        self._start_s = min(look.word_start_s(wake.first), ear.speech_end_s)
        self._window_s = self._start_s - PRE_ROLL_S
        self._read(look, wake.first)

    def _read(self, look: Look, first_word: int = 0) -> None:
        words = look.transcript.words[first_word:]
        wake = known_wake(look.transcript, first_word) if self._wake_in_window else repeated_wake(words)
        raw, question = ([*wake.phrase, *wake.rest], wake.rest) if wake else (words, words)
        if self._over_echo and question and self._is_own(question):
            raw, question = raw[: -len(question)], []
        self._latest, self._sure = _Text(raw, question), look.transcript.sure
        self._looked_s, self._ms = self._ear.now_s, look.ms
        if (partial := as_written(self._text.raw)) != self._partial:
            self._partial = partial
            self._events.append(Partial(self._ear.now_s, partial))

    def _is_own(self, question: Sequence[Word]) -> bool:
        """An interrupted answer's echo trails into the query. A wearer may repeat a request that it suggested."""
        is_request = opens_request(question) or sounds_complete(question)
        return self._own.said(question) and (self._own.speaking or not is_request)

    def _pause(self) -> None:
        self._heard_to_s, self._resting = self._ear.speech_end_s, True
        text = self._text
        self._complete = self._sure and not self._hesitated and sounds_complete(text.question)
        if self._start_s is not None and not self._asks_nothing and not is_thanks(text.question):
            raw, question = as_written(text.raw), normalised(text.question)
            self._paused = Query(raw, question, self._start_s, self._heard_to_s, self.follow_up, self._ms)
            self._events.append(Paused(self._ear.now_s, self._paused))

    def _is_over(self) -> bool:
        ear, settings = self._ear, self._settings
        if self._start_s is not None and ear.now_s - self._start_s >= settings.max_query_s and not self._resting:
            return True
        if not self._resting:
            return False
        if self._paused:
            quick = settings.adaptive_end and self._complete
            return ear.quiet_for(min(settings.quick_pause_s, settings.pause_s) if quick else settings.pause_s)
        if is_thanks(self._text.question):
            return ear.quiet_for(thanks_wait_s(settings))
        wait_s = max(settings.pause_s, _QUESTION_WAIT_S)
        return ear.quiet_for(wait_s) and ear.now_s - self._opened_s >= wait_s

    def _end(self) -> None:
        now_s = self._ear.now_s
        if not self._resting:
            self._transcribe()
            self._pause()
        if self._paused:
            self._events.append(Closed(now_s, self._paused))
        elif is_thanks(self._text.question) and self._sure:
            self._events.append(Thanked(now_s, as_written(self._text.raw)))
        else:
            self._events.append(Ignored(now_s, "no_question"))
