"""What stand-in cameras see and stand-in microphones hear. It lives in a folder, so that other processes share it."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from puzzlemate.capture.sound import resample
from puzzlemate.media import SAMPLE_RATE

TONE_HZ = 440


def tone(seconds, rate=SAMPLE_RATE, amplitude=0.25):
    return (amplitude * np.sin(2 * np.pi * TONE_HZ * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def quadrants(width=640, height=480):
    """Red at the top left, green at the top right and blue at the bottom left, so that turns and swaps show."""
    image = np.full((height, width, 3), 128, np.uint8)
    image[: height // 2, : width // 2] = (0, 0, 255)
    image[: height // 2, width // 2 :] = (0, 255, 0)
    image[height // 2 :, : width // 2] = (255, 0, 0)
    return image


def shows_quadrants(image):
    y, x = image.shape[0] // 2, image.shape[1] // 2
    corners = [image[y - 20, x - 20], image[y - 20, x + 20], image[y + 20, x - 20]]
    return np.allclose(corners, [(0, 0, 255), (0, 255, 0), (255, 0, 0)], atol=45)


def ticks(period_s, stop):
    """Counts in real time until `stop` is set, catching up after a delay."""
    start_s, count = time.monotonic(), 0
    while not stop.wait(start_s + (count + 1) * period_s - time.monotonic()):
        yield count
        count += 1


@dataclass(frozen=True)
class Room:
    folder: Path

    def arrange(self, view):
        self.folder.mkdir(exist_ok=True)
        cv2.imwrite(str(self.folder / "view.png"), view)
        self.look_at(None)
        return self

    def view(self):
        return cv2.imread(str(self.folder / "view.png"))

    def look_at(self, xy):
        (self.folder / "glance.json").write_text(json.dumps(xy))
        (self.folder / "glance.json").replace(self.folder / "gaze.json")

    def gaze_xy(self):
        return json.loads((self.folder / "gaze.json").read_text())

    def say(self, samples):
        np.save(self.folder / "saying.npy", samples)
        (self.folder / "saying.npy").replace(self.folder / "said.npy")

    def sound(self, rate, length):
        """Endless blocks of faint noise, with whatever is said laid over them once."""
        noise, pending = np.random.default_rng(0), np.zeros(0, np.float32)
        while True:
            if (said := self.folder / "said.npy").exists():
                pending = resample(np.load(said), SAMPLE_RATE, rate)
                said.unlink()
            block = noise.normal(0, 0.0005, length).astype(np.float32)
            block[: len(pending)] += pending[:length]
            pending = pending[length:]
            yield block

    def switch(self, name, on=True):
        """Sets a fault, such as "unplugged", that a stand-in looks for."""
        (self.folder / name).touch() if on else (self.folder / name).unlink(missing_ok=True)

    def is_on(self, name):
        return (self.folder / name).exists()

    def note(self, *call):
        with (self.folder / "calls.jsonl").open("a") as file:
            file.write(json.dumps(call) + "\n")

    def calls(self):
        path = self.folder / "calls.jsonl"
        return [tuple(json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []
