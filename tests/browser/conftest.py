import pytest

from tests.browser.scene import make_scene
from tests.browser.support import require_browser
from tests.live_server import LiveServer


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    require_browser()
    with LiveServer(tmp_path_factory.mktemp("browser"), listening__pause_s=1) as running:
        yield running


@pytest.fixture(scope="package")
def scene(tmp_path_factory):
    return make_scene(tmp_path_factory.mktemp("scene"))
