"""Sort what providers report into what waiting can mend and what only a person can."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Self

import httpx2

from puzzlemate.models.chat import Failure

_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_error|quotaId\W+\w*PerDay")
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|API key expired")
_GEMINI_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_SECONDS = re.compile(r"\d+(?:\.\d+)?")
# Faults in a server's set-up. Some come as a 500, which would otherwise be retried in vain.
_SET_UP_REMEDIES = {
    "mmproj|image input is not supported": "Start llama-server with --mmproj.",
    r"At most \d+ image": "Start vLLM with --limit-mm-per-prompt, or lower max_images for this model.",
    "exceed_context_size|context.length|context.window": "Raise the server's context, or lower max_images.",
}
_REMEDIES: dict[Failure, str] = {
    "key": "Check {key_variable}.",
    "quota": "Add credit or quota to the provider account.",
    "not_found": "Check the model id and the base URL.",
    "busy": "Try again later, or set requests_per_minute for this model.",
    "unreachable": "Check the network, the base URL and that the server is running.",
    "rejected": "Check the model id and its entry (docs/models.md).",
    "broken": "Check the network, and that the base URL is the model server's API.",
}


class ProviderError(Exception):
    """Its text may hold a key: only the gateway reads it, and scrubs it first."""

    def __init__(
        self, failure: Failure, detail: str, retry_after_s: float | None = None, remedy: str | None = None
    ) -> None:
        super().__init__(detail)
        self.failure: Failure = failure
        self.retry_after_s = retry_after_s
        self.remedy = remedy or _REMEDIES[failure]

    @property
    def passing(self) -> bool:
        return self.failure in ("busy", "unreachable", "broken")

    @classmethod
    def from_reply(cls, status: int | None, body: object, headers: Mapping[str, str] | None = None) -> Self:
        """An error that arrives within a stream has no status of its own: None, or 200."""
        text = str(body)
        detail = f"HTTP {status}: {text}" if status and status != 200 else text
        for pattern, remedy in _SET_UP_REMEDIES.items():
            if re.search(pattern, text):
                return cls("rejected", detail, remedy=remedy)
        if status == 402 or _NO_CREDIT.search(text):
            return cls("quota", detail)
        if status in (401, 403) or _BAD_KEY.search(text):
            return cls("key", detail)
        if status == 404 or 300 <= (status or 0) < 400:
            return cls("not_found", detail)
        if status in (None, 200, 408, 409, 429) or (status or 0) >= 500:
            return cls("busy", detail, _retry_after_s(headers or {}, text))
        return cls("rejected", detail)

    @classmethod
    def from_connection(cls, error: Exception) -> Self:
        cause = error.__cause__ or error
        never_connected = any(isinstance(link, httpx2.ConnectError | httpx2.ProxyError) for link in (error, cause))
        return cls("unreachable" if never_connected else "broken", f"{type(cause).__name__}: {cause}")


def _retry_after_s(headers: Mapping[str, str], body: str) -> float | None:
    if _SECONDS.fullmatch(milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if _SECONDS.fullmatch(after := headers.get("retry-after", "")):
        return float(after)
    if date := parsedate_tz(after):
        return max(0.0, mktime_tz(date) - time.time())
    return float(delay[1]) if (delay := _GEMINI_DELAY.search(body)) else None
