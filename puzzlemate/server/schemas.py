"""Bodies of the HTTP routes and messages of the monitor's socket."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from puzzlemate.events import Event, Turn
from puzzlemate.media import Point
from puzzlemate.protocol import Message
from puzzlemate.settings.answering import AssistantName
from puzzlemate.store.records import Role, SessionRecord

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=120, pattern=r"^[^\x00-\x1f]*$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[^\x00]*$")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Problem(Message):
    """The body of every 4xx and 5xx reply."""

    detail: str


class ServerInfo(Message):
    version: str
    role: Role
    assistant: AssistantName
    model: str | None
    known_models: list[str]
    """Configured models whose provider has a key, for suggestions."""
    pause_s: float
    demo_session_id: str | None
    """The newest demo that this server started."""


class PictureGuess(Message):
    preview: str
    """An upright JPEG as a data URL: browsers cannot show every format that can be uploaded."""
    corners: list[Point]
    """Top left, top right, bottom right and bottom left, as fractions of width and height."""
    grid: str | None


class PuzzleChange(Body):
    name: Name
    grid: Name | None


class NewSession(Body):
    puzzle_id: Name
    name: Name = ""
    assistant: AssistantName | None = None
    model: Name | None = None
    start: bool = False


class Control(Body):
    """`say` speaks `text` as the researcher's reply, `note` logs it, and `reopen` undoes a false "thank you"."""

    action: Literal["start", "pause", "stop", "wake", "cancel", "repeat", "say", "note", "reopen"]
    text: Text = ""


class SessionDetail(Message):
    session: SessionRecord
    turns: list[Turn]
    events: list[Event]
    """The logged ones, oldest first."""


class DeviceLinkInfo(Message):
    url: str
    """For `puzzlemate capture --link` and for other machines."""
    path: str
    """The same page on the origin that the browser already uses."""
    qr_code: str
    """Of `url`, as a data URL."""
    phone_ready: bool
    """False until the server offers HTTPS on the LAN (`--lan`)."""


class Snapshot(Message):
    """The first message on a monitor's socket. Turns and logged events are then fetched by HTTP."""

    type: Literal["snapshot"] = "snapshot"
    now_s: float
    events: list[Event]
    """The newest status, listening, transcript and device events, and the standing alarms."""


class Preview(Message):
    """Its payload is a small JPEG. The next comes only after a Seen, so a slow viewer gets fewer, never older, ones."""

    type: Literal["preview"] = "preview"
    age_s: float


class Sound(Message):
    """Its payload is mono 16-bit PCM: the assistant's voice, and a simulated wearer's. No microphone is relayed."""

    type: Literal["sound"] = "sound"
    voice: Literal["assistant", "wearer"]
    text: str
    sample_rate: int


class Hush(Message):
    """The assistant was cut off: drop its queued sound."""

    type: Literal["hush"] = "hush"


class Seen(Message):
    type: Literal["seen"] = "seen"


ToMonitor = Annotated[Snapshot | Preview | Sound | Hush | Event, Field(discriminator="type")]
