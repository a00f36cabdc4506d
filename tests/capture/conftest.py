import signal
import sys
from pathlib import Path

import pytest

from tests.capture.support import PATIENCE_S
from tests.fakes.room import Room, quadrants


@pytest.fixture(autouse=True)
def time_limit():
    """Breaks into whatever blocks a test or its clean-up, again and again until it has ended."""
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("The test ran out of time."))
    signal.setitimer(signal.ITIMER_REAL, 1.5 * PATIENCE_S, 10)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path / "room").arrange(quadrants())


@pytest.fixture
def host_audio(room, monkeypatch):
    """This machine's microphones hear the room, and its speakers write into the room's folder."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "fakes" / "drivers")
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    yield
    sys.modules.pop("sounddevice", None)


@pytest.fixture
def no_host_audio(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
