import pytest

from puzzlemate import protocol
from puzzlemate.app.audience import Viewer
from puzzlemate.app.device_intake import DeviceClock, DeviceIntake, FloodError
from puzzlemate.clock import ManualClock
from puzzlemate.events import Level, Transcript


@pytest.mark.parametrize("drift", [-80e-6, 80e-6])
def test_a_drifting_device_clock_stays_aligned_for_two_hours(drift):
    clock = ManualClock()
    device = DeviceClock(500, clock)
    for second in range(7200):
        clock.advance_to(second + 0.2 + 0.3 * (second % 7 == 0))
        mapped_s = device.to_session(500 + second * (1 + drift))
        device.sound_arrived(mapped_s)
    assert mapped_s == pytest.approx(second, abs=0.01)


def test_a_backlog_of_sound_is_taken_but_not_a_flood():
    intake = DeviceIntake(protocol.encode(protocol.Hello(device="test", clock_s=100)), ManualClock())
    second = protocol.encode(protocol.AudioHeader(captured_s=90), bytes(32_000))
    assert [intake.read(second).captured_s for _ in range(30)] == [-10] * 30
    with pytest.raises(FloodError, match="seconds of sound"):
        for _ in range(30):
            intake.read(second)


def test_a_viewer_that_stops_reading_costs_bounded_memory():
    viewer = Viewer()
    for _ in range(1000):
        viewer.offer(Level(captured_s=0, produced_s=0, dbfs=-40), None)
    assert viewer.messages.qsize() < 100
    assert not viewer.lost.is_set()
    for _ in range(1000):
        viewer.offer(Transcript(captured_s=0, produced_s=0, text="x"), None)
    assert viewer.messages.qsize() < 500
    assert viewer.lost.is_set()
