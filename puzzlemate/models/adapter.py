"""What the gateway and the providers' adapters share."""

import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, Protocol

from puzzlemate.events import TokenUse
from puzzlemate.models.chat import ChatMessage, ChatRequest, Part, Picture
from puzzlemate.models.pictures import mime_type
from puzzlemate.settings.answering import Effort

Ending = Literal["complete", "capped", "blocked"]


@dataclass(frozen=True)
class Call:
    """One attempt, with its pictures fitted and its parameters settled."""

    request: ChatRequest
    cap: int | None
    """On reasoning plus answer, in the provider's tokens."""
    effort: Effort
    temperature: float | None

    @property
    def reasons(self) -> bool:
        return self.effort not in ("default", "none")


@dataclass
class Receipt:
    """Filled in as a stream arrives, so that what was learned survives its failure."""

    on_text: Callable[[str], None]
    ending: Ending | None = None
    """Still None after a stream that closed early, which no SDK reports."""
    finish_reason: str | None = None
    refusal: str = ""
    model_version: str | None = None
    usage: TokenUse = field(default_factory=TokenUse)


class Adapter(Protocol):
    async def send(self, call: Call, receipt: Receipt) -> None:
        """One streamed request, without retries or a time limit. Raises ProviderError."""


def labelled_parts(message: ChatMessage) -> Iterator[Part]:
    for part in message.parts:
        if isinstance(part, Picture) and part.label:
            yield part.label
        yield part


def plain_text(message: ChatMessage) -> str | None:
    """None where the message holds a picture."""
    texts = [part for part in message.parts if isinstance(part, str)]
    return "\n".join(texts) if len(texts) == len(message.parts) else None


def to_base64(picture: Picture) -> str:
    return base64.b64encode(picture.data).decode("ascii")


def data_uri(picture: Picture) -> str:
    return f"data:{mime_type(picture.data)};base64,{to_base64(picture)}"
