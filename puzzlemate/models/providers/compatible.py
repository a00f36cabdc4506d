"""vLLM, Ollama, llama.cpp and other servers that imitate OpenAI's Chat Completions."""

import os
from typing import Any

import httpx2
import openai

from puzzlemate.models.adapter import Call
from puzzlemate.models.endpoint import Endpoint
from puzzlemate.models.providers.openai_chat import OpenAIChat


class Compatible(OpenAIChat):
    def _connect(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> openai.AsyncOpenAI:
        """Left to itself, the SDK would hand this server the user's OpenAI key, organisation and custom headers."""
        key = endpoint.key or "no-key"
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
        return openai.AsyncOpenAI(
            api_key=key,
            base_url=endpoint.url,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            http_client=http,
            max_retries=0,
            timeout=None,
        )

    def _parameters(self, call: Call) -> dict[str, Any]:
        """Ollama ignores `max_completion_tokens`, and takes a missing temperature as 1."""
        return {"max_tokens": call.cap, "temperature": call.temperature}
