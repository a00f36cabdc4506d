"""Cameras, microphones, loudspeakers and recordings, and the client that joins them to a session."""

from puzzlemate.capture.client import run_capture
from puzzlemate.capture.link import DeviceLink
from puzzlemate.capture.recording import open_recording
from puzzlemate.capture.source import Captured, Loudspeaker, Recording, RecordingTally, Source

__all__ = [
    "Captured",
    "DeviceLink",
    "Loudspeaker",
    "Recording",
    "RecordingTally",
    "Source",
    "open_recording",
    "run_capture",
]
