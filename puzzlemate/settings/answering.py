from typing import Literal

from pydantic import Field

from puzzlemate.settings.section import Section

AssistantName = Literal["local", "mllm", "grounded"]


class AssistantSettings(Section):
    name: AssistantName = "local"
    model: str | None = None
    """openai/ID, gemini/ID, anthropic/ID or compatible/ID."""
    base_url: str | None = None
    max_tokens: int = Field(35, ge=0)
    """The longest answer, in words plus punctuation marks; 0 lifts the limit."""
    timeout_s: float = Field(20.0, gt=0)
    """The longest wait for a model's whole reply, retries included."""
