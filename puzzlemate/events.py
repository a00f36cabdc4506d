"""What a session reports. The log, the monitor and the metrics all read this one stream.

Times ending in `_s` are seconds on the session's clock.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import Field

from puzzlemate.media import Frame
from puzzlemate.protocol import Message, SessionStatus

ListeningState = Literal["idle", "hearing", "thinking", "speaking", "follow_up"]
AnswerStatus = Literal[
    "ok", "truncated", "empty", "blocked", "timeout", "error", "no_picture", "no_consent", "fallback", "ignored"
]
"""`fallback`: the model failed and the local answer was given. `ignored`: thinking aloud, which gets no reply."""


class TokenUse(Message):
    input: int | None = None
    output: int | None = None
    """Everything billed as output, reasoning included."""
    reasoning: int | None = None
