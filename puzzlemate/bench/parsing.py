"""One parser for each shape of answer. Each takes the reply's final answer, and gives None rather than a guess."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

_T = TypeVar("_T")

_ANSWER_KEYS = ("final_answer", "final answer", "answer", "choice", "option", "order", "piece", "gap", "label")
_NUMBER_WORDS = {word: str(n) for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven"], 1)}
_NOUN = (
    r"(?:pieces?|box(?:es)?|gaps?|slots?|holes?|options?|choices?|candidates?|locations?|label(?:l?ed)?|number(?:ed)?)"
)
_NAMED = rf"(?:(?i:\b{_NOUN})[\s:]*(?:#|no\.)?\s*|#)"
_FRESH_START = re.compile(
    r"\b(?:answer|choice|verdict|conclusion|order|sequence)['\"]?\s*(?:is\b:?|would be\b|should be\b|[:=])|\\boxed"
    r"|(?<=[.!?,;\n-])\s*(?:but |no,? )?(?:wait|actually|correction|on second thoughts?|on reflection|scratch that"
    r"|sorry|i mean)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:(?:cannot|can not|can't|unable to|hard to|impossible to|difficult to) (?:\w+ly )?(?:tell|say|determine|see"
    r"|decide|answer|be|know|help|identify)|not (?:\w+ly )?(?:sure|certain|clear)|unsure|unclear|(?:don't|do not) know"
    r"|(?:that's|that is|i was|this is) (?:wrong|not right)|my mistake|withdraw|take (?:that|it) back|whether"
    r"|none of)\b",
    re.IGNORECASE,
)
_CLAUSES = re.compile(r"[.;!?\n]|\b(?:but|while|whereas|because|since)\b|,?\s(?=not\b|rather than|instead of|unlike)")
_NEGATION = re.compile(r"\b(?:not|neither|nor|never|cannot|wrong|incorrect|rather than|instead of|unlike)\b|n't", re.I)
_YES_OR_NO = re.compile(r"\b(yes)\b|\b(no)\b(?=[ \t]*(?:[^\w\s]|$|it\b|the\b|this\b|because\b|or\b))", re.I | re.M)
_AFFIRMED = re.compile(r"\b(?:fits?|true|correct(?:ly)?)\b", re.IGNORECASE)
_DENIED = re.compile(r"\b(?:false|incorrect(?:ly)?)\b", re.IGNORECASE)


class _AmbiguousError(Exception):
    """The words name answers, but not just one; an earlier answer must not stand in."""


def parse_json_object(text: str) -> dict[str, Any] | None:
    """The whole text as an object, or else the span from its first { to its last }."""
    for candidate in (text.strip(), text[text.find("{") : text.rfind("}") + 1]):
        try:
            value = json.loads(candidate)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            return value
    return None


def parse_yes_no(text: str) -> bool | None:
    """For a question whose yes means that something fits or is correct."""
    return _final_answer(text, _read_yes_no)


def parse_choice(text: str, labels: Sequence[str], options: Sequence[str] = ()) -> int | None:
    """The index of the chosen label: numbers or capital letters. Quoting one of the `options` also chooses it."""
    label = _final_answer(text, lambda part: _read_label(part, labels) or _read_option(part, labels, options))
    return labels.index(label) if label is not None else None


def parse_order(text: str, labels: Sequence[str]) -> tuple[str, ...] | None:
    """Every numeric label exactly once, in the order given by the reply."""
    return _final_answer(text, lambda part: _read_order(part, labels))


def _final_answer(text: str, read: Callable[[str], _T | None]) -> _T | None:
    for part in reversed(_FRESH_START.split(_plain(text))):
        try:
            answer = read(part.strip(" \t\n,:.-"))
        except _AmbiguousError:
            return None
        if answer is not None or _DOUBT.search(part):
            return answer
    return None


def _plain(text: str) -> str:
    text = re.sub(r"(?s)^.*</think>", "", unicodedata.normalize("NFKC", text))
    fields = {key.lower(): value for key, value in (parse_json_object(text) or {}).items()}
    given = next((fields[key] for key in _ANSWER_KEYS if key in fields), text)
    text = ", ".join(map(str, given)) if isinstance(given, list) else str(given)
    text = re.sub("[\u2013\u2014]", " - ", text.replace("\u2019", "'").replace("\r", ""))
    text = re.sub(r"[*_`$\"\u201c\u201d]|\\text|</?\w+>", "", text)
    words = "|".join(_NUMBER_WORDS)
    spelt = rf"(?i)(\b{_NOUN} |^\W*(?=\w+\W*$))({words})\b"
    return re.sub(spelt, lambda match: match[1] + _NUMBER_WORDS[match[2].lower()], text)


def _only(found: set[_T]) -> _T | None:
    if len(found) > 1:
        raise _AmbiguousError
    return found.pop() if found else None


def _read_yes_no(part: str) -> bool | None:
    said = _only({bool(yes) for yes, _ in _YES_OR_NO.findall(part)})
    if _DOUBT.search(part) and not _YES_OR_NO.match(part):
        return None
    if said is not None or re.search(r"(?i)\b(?:if|may|might|could|maybe|perhaps)\b|\?", part):
        return said
    clauses = [clause for clause in re.split(r"[.;!\n]", part) if _AFFIRMED.search(clause) or _DENIED.search(clause)]
    return _only({not (_DENIED.search(clause) or _NEGATION.search(clause)) for clause in clauses})


def _read_label(part: str, labels: Sequence[str]) -> str | None:
    shape = r"\d+" if labels[0].isdigit() else "[A-Z]"
    if alone := re.fullmatch(rf"\W*{_NAMED}?\W*({shape})\W*", part, re.IGNORECASE):
        return _known(alone[1].upper(), labels)
    listed = rf"\s*(?:{_NAMED}|or\b|and\b|{shape}\b(?! [a-z]))"
    opening = rf"^\W*{_NAMED}?\W?({shape})(?:[ \t]*$|[.):\]}}'](?!\d|\s*(?:or|and)\b)| - |,(?!{listed})| \()"
    openings = set(re.findall(opening, part, re.MULTILINE))
    if len(openings) == 1 and (first := re.match(opening, part, re.MULTILINE)):
        if _DOUBT.search(part, first.end()) and re.search(r"(?i)\b(?:back|wrong|withdraw|mistake)\b", part):
            raise _AmbiguousError
        return _known(first[1], labels)
    if last := re.search(rf"\n\W*{_NAMED}?({shape})\W*\Z", part):
        return None if len(openings) > 1 and not re.search(r"[a-z]", part) else _known(last[1], labels)
    if _DOUBT.search(part):
        return None
    # A bare label followed by a word is an article or a count ("A pretty", "2 tabs"), unless that word is a verb.
    bare = rf"(?<![\w.'-])(?<!row )(?<!column )({shape})(?![\w'%]|\.\d|-\w)(?! (?!is\b|fits\b|matches\b|or\b|and\b)\w)"
    mention = re.compile(rf"{_NAMED}\(?({shape})\b|{bare}")
    mentions = [(clause, mention.findall(clause)) for clause in _CLAUSES.split(part)]
    label = _only(
        {named or other for clause, found in mentions for named, other in found if not _NEGATION.search(clause)}
    )
    if label is None and any(found for _, found in mentions):
        raise _AmbiguousError
    return label and _known(label, labels)


def _known(label: str, labels: Sequence[str]) -> str:
    if label not in labels:
        raise _AmbiguousError
    return label


def _read_option(part: str, labels: Sequence[str], options: Sequence[str]) -> str | None:
    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "

    said = words(part)
    quoted = {label: words(option) for label, option in zip(labels, options, strict=False) if words(option) in said}
    longest = {label for label, text in quoted.items() if not any(text in o and text != o for o in quoted.values())}
    label = _only(longest)
    if label is None or _DOUBT.search(part):
        return None
    rest = said.replace(quoted[label], " ")
    opens_reply = re.match(rf"\W*{re.escape(quoted[label].strip())}\s*(?:[^\w\s]|$)", part.casefold())
    return label if opens_reply or (len(quoted[label].split()) > 1 and not _NEGATION.search(rest)) else None


def _read_order(part: str, labels: Sequence[str]) -> tuple[str, ...] | None:
    # Numbers that count positions ("Gap 1:", "2.") are not pieces.
    part = re.sub(r"(?im)\b(?:gap|slot|position|hole|row|column)\s*#?\d+|^[ \t-]*\d+[.):] +(?=\D*\d)", "", part)
    runs = re.findall(rf"\d+(?:(?:\W|(?i:{_NOUN}|then|and|followed by|finally))+\d+)*", part)
    lists = [tuple(re.findall(r"\d+", run) if not run.isdigit() else run) for run in runs]
    lists += [tuple(re.findall(r"\d+", line)) for line in part.splitlines()] + [
        tuple(re.findall(rf"{_NAMED}(\d+)", part))
    ]
    orders = {order for order in lists if sorted(order) == sorted(labels)}
    if not orders and any(len(order) > 2 for order in lists):
        raise _AmbiguousError
    # Beside a real order, the labels in their own order only repeat the question.
    order = _only(orders - {tuple(labels)} or orders)
    return None if _DOUBT.search(part) else order
