"""Pictures and sound from anything that FFmpeg reads."""

import logging
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from puzzlemate.capture.frames import FRAME_PERIOD_S, Thinner, encode_frame
from puzzlemate.capture.sound import Resampler
from puzzlemate.errors import BadInputError
from puzzlemate.media import AudioChunk, Frame
from puzzlemate.video import open_media, upright

_log = logging.getLogger(__name__)

_GOPRO_NAME = re.compile(r"(?:GOPR|(?P<kind>G[A-Z])(?P<chapter>\d\d))(?P<id>\d{4})\.MP4", re.IGNORECASE)


class VideoFile:
    """With the chapters that follow it, where a GoPro has split a long recording."""

    def __init__(self, path: Path) -> None:
        self._chapters: list[tuple[Path, float]] = []
        start_s = 0.0
        for chapter in chapters_from(path):
            with open_media(chapter) as container:
                stream = _video_stream(container, chapter)
                self._chapters.append((chapter, start_s))
                start_s += _duration_s(container, stream)
                if chapter == path:
                    self.has_sound = _audio_stream(container) is not None
                if next(_decode(container, stream), None) is None:
                    raise BadInputError(f"No frame of {chapter} can be decoded. Copy it from the camera again.")
        if len(self._chapters) > 1:
            _log.info("Reading %d chapters: %s.", len(self._chapters), ", ".join(c.name for c, _ in self._chapters))

    def pictures(self) -> Generator[Frame | None, None, None]:
        thinner = Thinner()
        for path, start_s in self._chapters:
            with open_media(path) as container:
                stream = _video_stream(container, path)
                stream.thread_type = "AUTO"
                period_s = 1 / float(stream.guessed_rate or 1 / FRAME_PERIOD_S)
                origin_s, aspect = _origin_s(container), stream.sample_aspect_ratio
                for index, frame in enumerate(_decode(container, stream)):
                    time_s = start_s + max(0.0, index * period_s if frame.pts is None else frame.time - origin_s)
                    yield encode_frame(upright(frame, aspect), time_s) if thinner.keeps(time_s) else None

    def sounds(self) -> Generator[AudioChunk, None, None]:
        return _sounds(self._chapters)


class SoundFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with open_media(path) as container:
            stream = _audio_stream(container)
            if stream is None or next(_decode(container, stream), None) is None:
                raise BadInputError(f"{path} holds no sound. Give --audio a WAV, FLAC, MP3 or M4A file.")

    def sounds(self) -> Generator[AudioChunk, None, None]:
        return _sounds([(self._path, 0.0)])


def chapters_from(first: Path) -> list[Path]:
    """GX010123.MP4 goes on in GX020123.MP4; on older cameras, GOPR0123.MP4 goes on in GP010123.MP4."""
    name = _GOPRO_NAME.fullmatch(first.name)
    if not name:
        return [first]
    neighbours = {path.name.upper(): path for path in first.parent.iterdir()}
    kind, chapters = (name["kind"] or "GP").upper(), [first]
    while following := neighbours.get(f"{kind}{int(name['chapter'] or 0) + len(chapters):02d}{name['id']}.MP4"):
        chapters.append(following)
    return chapters


def _sounds(chapters: list[tuple[Path, float]]) -> Generator[AudioChunk, None, None]:
    resampler = Resampler()
    for path, start_s in chapters:
        with open_media(path) as container:
            stream, origin_s = _audio_stream(container), _origin_s(container)
            for frame in _decode(container, stream) if stream else ():
                yield from resampler.add_frame(frame, None if frame.pts is None else start_s + frame.time - origin_s)
    yield from resampler.finish()


def _decode(container: InputContainer, stream: av.VideoStream | av.AudioStream) -> Iterator[Any]:
    """Whatever can be saved from a damaged file."""
    damaged = 0
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                damaged += 1
    except av.FFmpegError:
        damaged += 1
    if damaged:
        _log.warning("%s is damaged: some of its %s was skipped.", container.name.removeprefix("file:"), stream.type)


def _video_stream(container: InputContainer, path: Path) -> av.VideoStream:
    films = [s for s in container.streams.video if s.codec_context and not s.disposition & Disposition.attached_pic]
    if not films:
        raise BadInputError(f"{path} holds no video. Give a video or a photo, and a sound file with --audio.")
    return films[0]


def _audio_stream(container: InputContainer) -> av.AudioStream | None:
    """The first that has a decoder: newer iPhones add a spatial track that has none."""
    return next((stream for stream in container.streams.audio if stream.codec_context), None)


def _origin_s(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


def _duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base
