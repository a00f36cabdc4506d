"""The one place where video and sound files are opened, and a decoded frame becomes pixels."""

from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np
from av.container import InputContainer

from puzzlemate.errors import BadInputError
from puzzlemate.media import Image

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
"""FFmpeg would draw these text files as video."""


def open_media(path: Path) -> InputContainer:
    """A playlist cannot lead to the network."""
    unreadable = BadInputError(f"{path} is not a readable video or sound file, or is cut short. Copy it again.")
    try:
        container = av.open(f"file:{path}", container_options={"protocol_whitelist": "file"}, metadata_errors="replace")
    except av.FFmpegError as error:
        raise unreadable from error
    if container.format.name in _TEXT_FORMATS:
        container.close()
        raise unreadable
    return container


def upright(frame: av.VideoFrame, aspect: Fraction | None) -> Image:
    """As a player shows it: with square pixels, and turned by the rotation tag."""
    image = cast(Image, frame.to_ndarray(format="bgr24"))
    if aspect and aspect != 1 and 1 / 3 < aspect < 3:
        image = cast(Image, cv2.resize(image, None, fx=max(float(aspect), 1), fy=max(1 / float(aspect), 1)))
    return np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))
