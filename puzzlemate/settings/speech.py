from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from puzzlemate.settings.section import Section


class ListeningSettings(Section):
    pause_s: float = Field(3.0, ge=0.3, le=30)
    """Silence that ends a query."""
    adaptive_end: bool = False
    """Close a query that sounds complete before the full pause."""
    quick_pause_s: float = Field(0.75, ge=0.3, le=30)
    """Silence that ends a complete question, with `adaptive_end`."""
    follow_up_s: Annotated[float, Field(ge=0)] | Literal["session"] = 8.0
    """How long after an answer a question needs no wake phrase; 0 for never."""
    max_query_s: float = Field(30.0, ge=5, le=60)
    """A query that runs this long is closed."""


class SpeechSettings(Section):
    voice: str = "en_US-ljspeech-medium"
    """A Piper voice's name, or the path of its .onnx file."""
    whisper: str = "base"
    """A Whisper size such as base or small.en, or a folder with a CTranslate2 or Transformers model."""
    vad: Literal["silero", "webrtcvad"] = "silero"
    """What tells speech from silence and noise."""
    wake: Literal["whisper", "openwakeword"] = "whisper"
    """What hears the wake phrase."""
    wake_model: Path | None = None
    """Your openWakeWord .onnx model, with melspectrogram.onnx and embedding_model.onnx in the same folder."""
    wake_threshold: float = Field(0.5, gt=0, lt=1)
    """The openWakeWord score that wakes."""
    threads: int | None = Field(None, ge=1, le=64)
    """For one transcription or one spoken clause. By default the cores, up to 4."""
