import pytest

from tests.browser.scene import make_scene
from tests.browser.support import require_browser
from tests.live_server import LiveServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """For the whole run, since files of other packages come between these. Short answers take less time to play."""
    require_browser()
    with LiveServer(tmp_path_factory.mktemp("browser"), listening__pause_s=1, assistant__max_tokens=12) as running:
        yield running


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    return make_scene(tmp_path_factory.mktemp("scene"))
