"""Stands in for sounddevice, in child processes too, while this folder leads `sys.path`. The room is ./room."""

import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from tests.fakes.room import Room, ticks

_DEVICES = [("Built-in Microphone", 2, 0), ("Built-in Speakers", 0, 2), ("USB Headset", 1, 2), ("USB Lapel", 1, 0)]
default = SimpleNamespace(device={"input": 0, "output": 1})


class PortAudioError(Exception):
    pass


def _room():
    return Room(Path("room").absolute())


def query_devices():
    return [
        {"name": name, "max_input_channels": inputs, "max_output_channels": outputs, "default_samplerate": 44100.0}
        for name, inputs, outputs in _DEVICES
    ]


class InputStream:
    def __init__(self, *, device, samplerate, channels, dtype, blocksize, callback):
        _room().note("microphone", device)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(samplerate, channels, blocksize, callback), daemon=True)

    def start(self):
        self._thread.start()

    def close(self):
        self._closed.set()

    def _run(self, rate, channels, length, callback):
        for _, block in zip(ticks(length / rate, self._closed), _room().sound(rate, length), strict=False):
            callback(np.tile(block[:, None], channels), length, None, SimpleNamespace(input_overflow=False))


class OutputStream:
    latency = 0.01

    def __init__(self, *, device, samplerate, channels, dtype, latency):
        self._rate = samplerate
        _room().note("speaker", device)

    def start(self):
        pass

    def write(self, data):
        if _room().is_on("speaker unplugged"):
            raise PortAudioError("Device unavailable")
        with (_room().folder / "played.f32").open("ab") as file:
            file.write(data.tobytes())
        time.sleep(len(data) / self._rate)

    def close(self):
        pass
