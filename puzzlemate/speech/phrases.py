"""The wake phrase and the closing phrase, as Whisper spells them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from puzzlemate.speech.grammar import LEAD_INS, opens_request
from puzzlemate.speech.words import Transcript, Word, likeness, normalised

_GREETINGS = frozenset({"hey", "hay", "hi", "hello", "ok", "okay"})
_MISHEARD_GREETINGS = frozenset({"a", "eh", "ay", "aye", "k", "kay", "he", "pay", "they", "day", "hate", "eight", "8"})
_NAME = "puzzlemate"
_LIKE_THE_NAME = re.compile(r"[a-z']{3,8}m+(ate|ait|ade|aid|eat|eet|ite|ight|it|et|ake|ay)")
_LEAST_WAKE_CHANCE = 0.05
"""Near misses such as "hey classmate" score under 0.01."""
_QUOTING = re.compile(r"\b(say|says|said|saying|shout\w*|yell\w*|call\w*|phrase|words?|told|tells?)\b")
_ABOUT_THE_PHRASE = re.compile(r"(is|was) (what|how|an?|all|the (wake|phrase|name|magic|word|thing))\b|means|sounds")
_PLEASANTRY = (
    rf"({'|'.join(sorted(LEAD_INS | _GREETINGS))}|all right|great|perfect|good|cool|nice|awesome|wonderful|brilliant|"
    r"excellent|lovely|got it|that's (all|it|great)|(i'm|we're|all) done)"
)
_THANKS = re.compile(
    rf"({_PLEASANTRY} )*(thank you|thankyou|thanks|thank u|many thanks)( (very|so) much| a lot| again)?"
    r"( for (your|the|all your) help)?( puzzle ?m\w+)?( (good ?)?bye| that's all)*"
)
_ONLY_PLEASANTRIES = re.compile(rf"({_PLEASANTRY} ?)+")


@dataclass(frozen=True)
class Wake:
    first: int
    end: int
    """The phrase is words[first:end]."""


def find_wakes(transcript: Transcript, *, finished: bool, anywhere: bool = False) -> Iterator[Wake]:
    """Wake phrases that address the assistant. While speech is not `finished`, "puzzle ma-" may yet be anything."""
    words = transcript.words
    for wake in _candidates(words):
        before, rest = words[: wake.first], words[wake.end :]
        if (not finished and not rest) or _ABOUT_THE_PHRASE.match(normalised(rest)):
            continue
        clear_greeting = words[wake.first].plain in _GREETINGS
        clear_name = _letters(words[wake.first + 1 : wake.end]) == _NAME
        request = opens_request(rest)
        if not (anywhere or _starts_sentence(before) or (clear_greeting and request)):
            continue
        if not anywhere and is_quoting(before) and not before[-1].ends_sentence:
            continue
        set_apart = not rest or words[wake.end - 1].ends_clause
        if (clear_greeting and clear_name) or (
            (request or (set_apart and (clear_greeting or clear_name)))
            and (transcript.wake_chance(wake.first) >= _LEAST_WAKE_CHANCE)
        ):
            yield wake


def leading_wake(words: Sequence[Word], *, known: bool) -> Wake | None:
    """The phrase at the head of a query. Where it is `known` to be there, the closest spelling will do."""
    for wake in _candidates(words[:7]):
        if known or (wake.first == 0 and likeness(_letters(words[1 : wake.end]), _NAME) > 0.75):
            return wake
    if not known or not words:
        return None
    spans = [Wake(first, end) for first in range(3) for end in range(first + 1, min(first + 4, len(words)) + 1)]
    fits = {span: likeness(_letters(words[span.first : span.end]), f"hey{_NAME}") for span in spans}
    best = max(spans, key=fits.__getitem__)
    return best if fits[best] > 0.55 else None


def mentions_name(words: Sequence[Word]) -> bool:
    return bool(re.search(r"puzzle ?ma", normalised(words)))


def is_thanks(words: Sequence[Word]) -> bool:
    return bool(_THANKS.fullmatch(normalised(words)))


def is_quoting(words: Sequence[Word]) -> bool:
    """Whether words that come next are likely reported ones: "you have to say"."""
    return bool(_QUOTING.search(normalised(words[-3:])))


def may_lead_in(words: Sequence[Word]) -> bool:
    """Whether these few words could be the start of either phrase, or a wake phrase too unclear on its own."""
    if len(words) == 1 and words[0].plain in _MISHEARD_GREETINGS:
        return True
    if 0 < len(words) <= 4 and leading_wake(words, known=True):
        return True
    return len(words) <= 4 and bool(_ONLY_PLEASANTRIES.fullmatch(normalised(words)))


def _candidates(words: Sequence[Word]) -> Iterator[Wake]:
    for first, word in enumerate(words):
        if word.plain in _GREETINGS | _MISHEARD_GREETINGS:
            for end in range(first + 2, min(first + 4, len(words)) + 1):
                name = words[first + 1 : end]
                if _LIKE_THE_NAME.fullmatch(_letters(name)) and name[0].plain not in _GREETINGS | {"a", "my", "the"}:
                    yield Wake(first, end)
                    break


def _starts_sentence(before: Sequence[Word]) -> bool:
    for word in reversed(before):
        if word.ends_sentence:
            return True
        if word.plain not in LEAD_INS | _GREETINGS:
            return False
    return True


def _letters(words: Sequence[Word]) -> str:
    return "".join(word.plain for word in words)
