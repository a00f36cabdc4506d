import pytest

from tests.databases import database_url
from tests.live_server import LiveServer
from tests.server.wire import PAUSE_S


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def running_server(request, tmp_path_factory):
    settings = {"listening__pause_s": PAUSE_S, "store__database_url": database_url(request, request.param)}
    environment = {"OPENAI_API_KEY": "", "ANTHROPIC_API_KEY": "key-that-must-stay-secret"}
    with LiveServer(tmp_path_factory.mktemp("server"), environment=environment, **settings) as server:
        yield server


@pytest.fixture
def server(running_server):
    """Shared by the tests, each of which must leave it without a traceback."""
    log_before = len(running_server.log)
    yield running_server
    for session in running_server.get("/api/sessions", open=True):
        running_server.control(session["id"], "stop")
    assert "Traceback" not in running_server.log[log_before:], running_server.log[log_before:]
