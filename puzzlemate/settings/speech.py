from typing import Annotated, Literal

from pydantic import Field

from puzzlemate.settings.section import Section


class ListeningSettings(Section):
    pause_s: float = Field(3.0, ge=0.3, le=30)
    """Silence that ends a query."""
    adaptive_end: bool = False
    """Close a query that sounds complete before the full pause."""
    follow_up_s: Annotated[float, Field(ge=0)] | Literal["session"] = 8.0
    """How long after an answer a question needs no wake phrase; 0 for never."""
    max_query_s: float = Field(30.0, ge=5, le=60)
    """A query that runs this long is closed."""


class SpeechSettings(Section):
    voice: str = "en_US-ljspeech-medium"
    """A Piper voice's name, or the path of its .onnx file."""
