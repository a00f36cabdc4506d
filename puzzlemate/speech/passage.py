"""Speech that is not, so far, addressed to the assistant. Its words go no further than this module."""

from dataclasses import replace

from puzzlemate.settings.speech import ListeningSettings
from puzzlemate.speech.ear import LONGEST_WINDOW_S, PRE_ROLL_S, Ear, Look
from puzzlemate.speech.echo import OwnVoice
from puzzlemate.speech.grammar import opens_request
from puzzlemate.speech.hearing import Ignored, Thanked
from puzzlemate.speech.query import Opening
from puzzlemate.speech.thanks import is_thanks, may_start_thanks, thanks_wait_s
from puzzlemate.speech.wake import find_wakes, is_quoting, may_start_wake
from puzzlemate.speech.words import as_written

Outcome = Opening | Thanked | Ignored

_GAP_S = 1.0
"""Silence that ends a passage."""
_LEAD_IN_GAP_S = 2.0
"""The same after words such as "hey", "okay" or "you say", which change the meaning of the next."""
_SENTENCE_GAP_S = 0.45
_WAKE_ALONE_S = 2.0
_LOOK_EVERY_S = 2.0
_OVERLAP_S = 2.5
"""Between windows on unbroken speech; longer than any wake phrase."""
_LONGEST_THANKS_S = 4.0
_ECHO_WINDOW_S, _ECHO_LOOK_EVERY_S = 3.2, 1.0
_ECHO_TAIL_S = 0.5
"""Speech that outlasts the answer by more than this may be the wearer's."""
_ECHO_HANDOVER_S = 1.8


class Passage:
    """Watched for the wake phrase, a follow-up and a closing "thank you"."""

    def __init__(
        self, start_s: float, ear: Ear, own: OwnVoice, settings: ListeningSettings, *, wake_by_text: bool
    ) -> None:
        self._ear, self._own, self._settings, self._wake_by_text = ear, own, settings, wake_by_text
        self.start_s = self._looked_s = start_s
        self._window_s = self._heard_to_s = self.start_s - PRE_ROLL_S
        self._whole = True
        """The window holds all of the passage."""
        self._resting = self._keeps_context = self._follows_echo = self._was_echo = False
        self._thanks: str | None = None
        self._short_lead_s: float | None = None
        """Where the sentence before this one began, if it was as short as a wake phrase."""

    @property
    def _is_echo(self) -> bool:
        return not self._follows_echo and self._own.overlaps(self.start_s)

    def step(self, follow_up_until_s: float) -> Outcome | None:
        """Call after each frame, until there is an outcome."""
        ear = self._ear
        if self._own.speaking:
            self._follows_echo = False
        if self._thanks and self._resting and self._own.speaking:
            return Thanked(ear.now_s, self._thanks)
        if self._is_echo:
            return self._watch_echo()
        if ear.speech_end_s > self._heard_to_s:
            return self._watch(follow_up=self.start_s < follow_up_until_s)
        if self._thanks:
            return Thanked(ear.now_s, self._thanks) if ear.quiet_for(thanks_wait_s(self._settings)) else None
        if self._was_echo or ear.quiet_for(_LEAD_IN_GAP_S if self._keeps_context else _GAP_S):
            return Ignored(ear.now_s, "own_voice" if self._was_echo else "no_wake_phrase")
        return None

    def _watch(self, follow_up: bool) -> Outcome | None:
        ear = self._ear
        if self._resting:
            self._resume()
        if not (self._wake_by_text or follow_up) and ear.speech_end_s - self.start_s > _LONGEST_THANKS_S:
            self._heard_to_s, self._keeps_context = ear.speech_end_s, False
            return None
        full = ear.now_s - self._window_s >= LONGEST_WINDOW_S
        if ear.stopped:
            due = ear.can_spare_look or (ear.can_look and ear.quiet_s >= _SENTENCE_GAP_S)
        else:
            wanted = (self._wake_by_text or follow_up) and ear.now_s - self._looked_s >= _LOOK_EVERY_S
            due = wanted and ear.can_spare_look and ear.quiet_s == 0
        if not (due or full):
            return None
        look = ear.look(self._window_s)
        opening = self._read(look, follow_up) or self._wake_before(look)
        if full and not ear.stopped:
            self._window_s, self._whole = ear.now_s - _OVERLAP_S, False
        return opening

    def _resume(self) -> None:
        ear = self._ear
        new_sentence = not self._keeps_context and ear.burst_start_s - self._heard_to_s >= _SENTENCE_GAP_S
        self._short_lead_s = None
        if new_sentence:
            if self._heard_to_s - self._window_s < _WAKE_ALONE_S:
                self._short_lead_s = self._window_s
            self._window_s, self._whole = ear.burst_start_s - PRE_ROLL_S, False
        elif ear.burst_start_s - self._window_s > LONGEST_WINDOW_S - _OVERLAP_S:
            self._window_s, self._whole = self._heard_to_s - _OVERLAP_S, False
        self._resting, self._thanks, self._looked_s = False, None, ear.now_s

    def _read(self, look: Look, follow_up: bool) -> Opening | None:
        ear, words = self._ear, look.transcript.words
        self._looked_s = ear.now_s
        if opening := self._wake_in(look):
            return opening
        may_echo = self._own.may_echo(self.start_s)
        echoed = self._own.echoed_words(words, unbroken=self._follows_echo) if may_echo else 0
        words = words[echoed:]
        thanks = self._whole and is_thanks(words)
        if follow_up and words and not thanks and not (self._follows_echo and self._own.said(words)):
            start_s = min(look.word_start_s(echoed) + (PRE_ROLL_S if echoed else 0), ear.speech_end_s)
            return Opening(start_s, follow_up=True, look=look, first_word=echoed)
        if ear.stopped:
            self._heard_to_s, self._resting = ear.speech_end_s, True
            self._was_echo = (bool(echoed) and not words) or (self._follows_echo and self._own.said(words))
            self._thanks = as_written(words) if thanks and look.transcript.sure and not self._was_echo else None
            self._keeps_context = thanks or may_start_thanks(words) or may_start_wake(words) or is_quoting(words)
        return None

    def _wake_before(self, look: Look) -> Opening | None:
        """Whisper can garble a wake phrase on its own ("8% 8"), and read it rightly together with the question."""
        ear, lead_s = self._ear, self._short_lead_s
        if lead_s is None or not (self._wake_by_text and ear.can_look and opens_request(look.transcript.words)):
            return None
        self._short_lead_s = None
        return self._wake_in(ear.look(lead_s)) if ear.now_s - lead_s < LONGEST_WINDOW_S else None

    def _watch_echo(self) -> Outcome | None:
        """Short windows, since over a long one Whisper stays with the voice that it heard first."""
        ear, until_s = self._ear, self._own.until_s
        unheard = ear.speech_end_s > self._heard_to_s
        hands_over = ear.now_s >= until_s + _ECHO_HANDOVER_S or (ear.stopped and ear.now_s > until_s)
        due = ear.now_s - self._looked_s >= _ECHO_LOOK_EVERY_S * (0.6 if ear.stopped else 1)
        if unheard and (due or hands_over):
            self._looked_s, self._heard_to_s = ear.now_s, ear.speech_end_s
            if self._wake_by_text:
                look = ear.look(max(self.start_s - PRE_ROLL_S, ear.now_s - _ECHO_WINDOW_S), rough=True)
                if opening := self._wake_in(look):
                    return replace(opening, over_echo=True)
        if hands_over and ear.speech_end_s > until_s + _ECHO_TAIL_S:
            self._follows_echo, self._whole, self._resting = True, True, False
            self.start_s = self._window_s = self._heard_to_s = max(until_s, ear.now_s - LONGEST_WINDOW_S / 2)
        elif hands_over or ear.quiet_for(_LEAD_IN_GAP_S):
            return Ignored(ear.now_s, "own_voice")
        return None

    def _wake_in(self, look: Look) -> Opening | None:
        if not self._wake_by_text:
            return None
        transcript, may_echo = look.transcript, self._own.may_echo(self.start_s)
        for wake in find_wakes(transcript, finished=self._ear.stopped, anywhere=self._is_echo or self._follows_echo):
            if not (may_echo and self._own.said_wake(wake.rest)):
                start_s = max(self.start_s, min(look.word_start_s(wake.first), self._ear.speech_end_s))
                return Opening(start_s, has_wake_phrase=True, look=look, first_word=wake.first)
        return None
