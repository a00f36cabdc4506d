import pytest

from puzzlemate.models import ChatMessage, ChatRequest, open_model
from tests.fakes.provider import KEYS, FakeProvider


@pytest.fixture
def provider(monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    with FakeProvider() as server:
        yield server


@pytest.fixture(
    params=[
        "openai/gpt-5.2",
        "openai/gpt-5.2-pro",
        "gemini/gemini-2.5-pro",
        "anthropic/claude-sonnet-5",
        "compatible/x",
    ]
)
def model(request):
    """One for each adapter."""
    return request.param


@pytest.fixture
def ask(provider):
    async def ask(model, script, request=None, cloud_allowed=True, **settings):
        provider.script = script
        request = request or ChatRequest((ChatMessage.user("Which piece?"),), visible_tokens=35)
        async with open_model(provider.settings(model, **settings)) as opened:
            return await opened.ask(request, cloud_allowed=cloud_allowed)

    return ask
