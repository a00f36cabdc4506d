"""What a listener reports. Times are capture times of the audio that it was fed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Query:
    raw: str
    """As transcribed, wake phrase included."""
    text: str
    """Normalised: lower case, without the wake phrase or punctuation."""
    speech_start_s: float
    speech_end_s: float
    follow_up: bool
    """Asked without the wake phrase."""
    transcribe_ms: float = 0.0


@dataclass(frozen=True)
class Talking:
    """Someone other than the assistant has been speaking for a moment, perhaps to it."""

    at_s: float


@dataclass(frozen=True)
class Woke:
    """The wake phrase was heard, or a wake was forced. While the assistant speaks, this interrupts it."""

    at_s: float


@dataclass(frozen=True)
class Partial:
    at_s: float
    text: str


@dataclass(frozen=True)
class Paused:
    """The speaker stopped. Unless Resumed comes first, Closed will bring this same query."""

    at_s: float
    query: Query


@dataclass(frozen=True)
class Resumed:
    at_s: float


@dataclass(frozen=True)
class Closed:
    at_s: float
    query: Query


@dataclass(frozen=True)
class Thanked:
    at_s: float
    raw: str


@dataclass(frozen=True)
class Ignored:
    """Speech that led nowhere. It also ends any query that was open."""

    at_s: float
    reason: Literal["no_wake_phrase", "own_voice", "no_question"]


Heard = Talking | Woke | Partial | Paused | Resumed | Closed | Thanked | Ignored
