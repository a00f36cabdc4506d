"""From a transcript to what the wearer wants."""

import re
from dataclasses import dataclass

from puzzlemate.guidance.phrasings import FILLERS, RESPELLINGS, RULES, Intent
from puzzlemate.guidance.topics import COLOUR_WORDS, Topic, read_topic

MAX_WORDS = 60
"""Of a longer transcript only the end is read: people finish with the question."""

_RESPELLINGS = [(re.compile(rf"\b(?:{heard})\b"), meant) for heard, meant in RESPELLINGS.items()]
_PADDING = re.compile(rf"^(?:(?:{FILLERS})\b ?)+|(?: (?:please|then|puzzle ?mate|thanks|for me))+$")
_ASKS = re.compile(
    r"^(?:what|where|which|how|whereabouts|is|are|am|does|do|did|can|could|should|shall|will|would|have|has|any|anything|in what|in which|"
    r"give|tell|show|find|help|say|repeat|skip|check|count|suggest|pick|describe|walk|guide|sorry|hint|next|i need|i want|"
    r"i am stuck|i (?:did|could|can|do) not (?:hear|catch|understand|get))\b"
    r"|\b(?:what|where|which|how)(?: [a-z]+){0,2} (?:does|do|should|is|are|next|now|goes)\b|\b(?:can|could) you\b"
)
_TO_ONESELF = re.compile(
    r"^(?:maybe|perhaps|probably|i (?:think|guess|wonder|thought|bet|suppose|know|see)|let me|lets (?:see|try)|looks like)\b"
    r"|\bwhere (?:did|have|was)\b|\bwhat was i\b|\bwhere are you\b|^(?:what|how) (?:a|an|lovely|odd|strange|nice)\b"
)
_OF_THE_PUZZLE = re.compile(r"\b(?:pieces?|puzzle|jigsaw|gaps?|corners?|edges?)\b")
_ELSEWHERE = re.compile(
    r"\b(?:tea|coffee|cup|mug|dinner|lunch|breakfast|cake|pizza|milk|eat|drink|weather|rain|phone|keys?|glasses|music|song|"
    r"radio|tv|television|lights?|lamp|heating|oven|timer|alarm|joke|news|shop|shopping|bus|train|car|homework|email|movie|film|"
    r"tomorrow|tonight|today|weekend|week|holiday|money|cost|shirt|dress|shoes|people|days|what time)\b(?! (?:blue|green|grey))"
)
_PICKED_BY_COLOUR = re.compile(rf"\b(?:the|this|that) (?:mostly |light |dark )?({COLOUR_WORDS}) (?=piece|one)")
_PICKED_BY_POSITION = {
    "left": r"leftmost |left (?=piece|one)|(?<=piece|e one) on (?:the|my) (?:far )?left",
    "right": r"rightmost |(?<=piece|e one) on (?:the|my) (?:far )?right",
    "near": r"nearest (?=piece|one)|(?<=piece|e one) nearest(?: to)? me",
    "far": r"farthest (?=piece|one)|(?<=piece|e one) farthest(?: away| from me)?",
}
_ABOUT_ONE_PIECE = {Intent.WHERE, Intent.FIT, Intent.RIGHT_PIECE, Intent.UPRIGHT, Intent.TURN, Intent.SHAPE}


@dataclass(frozen=True)
class Question:
    intent: Intent
    text: str = ""
    """Tidied."""
    topic: Topic = Topic()
    piece_colour: str | None = None
    """Where the wearer names the piece: "the blue piece"."""
    piece_direction: str | None = None
    """Likewise: "the leftmost piece"."""

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.text) is not None


def understand(transcript: str, follow_up: bool = False) -> Question:
    """`follow_up`: said without the wake phrase, so it counts only if it asks for something about the puzzle."""
    said = tidy(transcript)
    text = _PADDING.sub("", said)
    text = "then what" if said.endswith("then what") else "what now" if said.endswith("now what") else text
    intent, whole = _intent(text or ("thanks" if "thanks" in said else ""))
    if intent is Intent.GREETING and said in ("and now", "now"):
        intent = Intent.NEXT_STEP
    if follow_up and _is_musing(intent, whole, text, said):
        return Question(Intent.MUSING, text)
    if intent not in _ABOUT_ONE_PIECE:
        return Question(intent, text, read_topic(text))
    colour = _PICKED_BY_COLOUR.search(text)
    rest = _PICKED_BY_COLOUR.sub("the ", text)
    direction = next((way for way, words in _PICKED_BY_POSITION.items() if re.search(words, rest)), None)
    rest = re.sub(_PICKED_BY_POSITION[direction], "", rest) if direction else rest
    rest = re.sub(r"\b(?:this|that) (?:corner|edge) piece", "this piece", rest) if intent is not Intent.SHAPE else rest
    return Question(intent, text, read_topic(rest), colour[1] if colour else None, direction)


def tidy(transcript: str) -> str:
    """Lower-case words, one space apart, in one spelling."""
    joined = re.sub(r"['\N{RIGHT SINGLE QUOTATION MARK}]", "", transcript[-2000:].lower())
    text = " ".join(re.findall(r"[^\W_]+", joined)[-MAX_WORDS:])
    for heard, meant in _RESPELLINGS:
        text = heard.sub(meant, text)
    return text


def _intent(text: str) -> tuple[Intent, bool]:
    """With whether it is one of the short utterances that are known whole."""
    if _ELSEWHERE.search(text) and not _OF_THE_PUZZLE.search(text):
        return Intent.OTHER, False
    for intent, pattern in RULES:
        if pattern.search(text):
            return intent, pattern.pattern.startswith("^")
    named = read_topic(text).narrows and len(text.split()) <= 7
    return (Intent.FIND if named else Intent.OTHER), False


def _is_musing(intent: Intent, whole: bool, text: str, said: str) -> bool:
    if intent in (Intent.COURTESY, Intent.WAIT) or not text:
        return intent is not Intent.NEXT_STEP
    if whole:
        naming = intent in (Intent.WHERE, Intent.FIT) and re.match(r"(?:the|that|here)\b", text)
        hesitant = re.match(r"(?:h+m+|um+|uh+|er+m?|oh|ah)\b", said) and re.match(r"(?:this|what$)", text)
        return bool(hesitant or (naming and not said.startswith("and")))
    if _TO_ONESELF.search(text) or not _ASKS.search(text):
        return True
    return intent is Intent.OTHER and not _OF_THE_PUZZLE.search(text)
