"""This machine's sound devices, through PortAudio."""

from dataclasses import dataclass
from typing import Any, Literal

from puzzlemate.errors import UnavailableError

Direction = Literal["input", "output"]
_NOUNS = {"input": "microphone", "output": "speaker"}


@dataclass(frozen=True)
class SoundDevice:
    index: int
    name: str
    sample_rate: int
    channels: int

    def __str__(self) -> str:
        return f"{self.index}: {self.name}"


def load_sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError as error:
        raise UnavailableError(
            'This machine\'s microphone and speaker need the audio extra: run pip install ".[audio]".'
        ) from error
    except OSError as error:
        raise UnavailableError("PortAudio is missing: run sudo apt install libportaudio2.") from error
    return sounddevice


def sound_devices(direction: Direction) -> list[SoundDevice]:
    return [
        SoundDevice(index, entry["name"], round(entry["default_samplerate"]), channels)
        for index, entry in enumerate(load_sounddevice().query_devices())
        if (channels := entry[f"max_{direction}_channels"])
    ]


def find_device(direction: Direction, choice: str | None) -> SoundDevice:
    """`choice` is a number or a part of a name; None is the system's default."""
    devices, noun = sound_devices(direction), _NOUNS[direction]
    if not devices:
        raise UnavailableError(f"This machine has no {noun}. Plug one in.")
    if choice is None or choice.lower() in ("default", "host"):
        default = load_sounddevice().default.device[direction]
        return next((device for device in devices if device.index == default), devices[0])
    if choice.isdecimal():
        matches = [device for device in devices if device.index == int(choice)]
    else:
        exact = [device for device in devices if device.name.lower() == choice.lower()]
        matches = exact or [device for device in devices if choice.lower() in device.name.lower()]
    # Windows lists each device once for every sound system.
    if len({device.name for device in matches}) != 1:
        listing = "; ".join(map(str, matches or devices))
        count = "More than one" if matches else "No"
        raise UnavailableError(f"{count} {noun} matches {choice!r}. Give --{noun} one of these: {listing}.")
    return matches[0]
