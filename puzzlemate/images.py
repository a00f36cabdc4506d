"""The one place where picture files become pixels, and back."""

import io
import warnings
from pathlib import Path
from typing import cast

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif

from puzzlemate.errors import BadInputError, TooLargeError
from puzzlemate.media import Image

MAX_FILE_BYTES = 100_000_000
MAX_PIXELS = 110_000_000
MIN_SIDE_PX = 16
_PREVIEW_QUALITY = 72
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF")

pillow_heif.register_heif_opener()


def read_image(path: Path | str) -> Image:
    """A picture file as a person sees it: turned by its EXIF tag, with anything transparent laid on white."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return decode_image(data, name=str(path))


def decode_image(data: bytes, name: str = "The picture") -> Image:
    picture = _open(data, name, MAX_PIXELS)
    try:
        rgb = _flatten(PIL.ImageOps.exif_transpose(picture))
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise BadInputError(f"{name} is damaged or cut short. Save or copy it again.") from error
    return cast(Image, cv2.cvtColor(np.asarray(rgb), cv2.COLOR_RGB2BGR))


def image_size(data: bytes, name: str = "The picture", max_pixels: int = MAX_PIXELS) -> tuple[int, int]:
    """Stored width and height, from the header alone."""
    return _open(data, name, max_pixels).size


def encode_jpeg(image: Image, quality: int = 90) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def shrink(image: Image, long_side_px: int) -> Image:
    """Never enlarges."""
    height, width = image.shape[:2]
    scale = long_side_px / max(height, width)
    if scale >= 1:
        return image
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cast(Image, cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def small_jpeg(jpeg: bytes, long_side_px: int) -> bytes | None:
    """None if it cannot be decoded. Decoding at a fraction of the size is much quicker than shrinking after."""
    excess = max(image_size(jpeg)) / long_side_px
    if excess <= 1:
        return jpeg
    modes = ((8, cv2.IMREAD_REDUCED_COLOR_8), (4, cv2.IMREAD_REDUCED_COLOR_4), (2, cv2.IMREAD_REDUCED_COLOR_2))
    mode = next((mode for least, mode in modes if excess >= least), cv2.IMREAD_COLOR)
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), mode)
    return None if image is None else encode_jpeg(shrink(cast(Image, image), long_side_px), _PREVIEW_QUALITY)


def _open(data: bytes, name: str, max_pixels: int) -> PIL.Image.Image:
    if len(data) > MAX_FILE_BYTES:
        raise TooLargeError(f"{name} is over {MAX_FILE_BYTES // 10**6} MB. Save a smaller copy.")
    too_many_pixels = TooLargeError(f"{name} has over {max_pixels // 10**6} megapixels. Save a smaller copy.")
    try:
        with warnings.catch_warnings(action="ignore", category=PIL.Image.DecompressionBombWarning):
            picture = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
    except PIL.Image.DecompressionBombError as error:
        raise too_many_pixels from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise BadInputError(f"{name} is not a readable picture. Use JPEG, PNG, HEIC, WebP or TIFF.") from error
    if picture.width * picture.height > max_pixels:
        raise too_many_pixels
    if min(picture.size) < MIN_SIDE_PX:
        raise BadInputError(f"{name} is only {picture.width}x{picture.height} pixels. Use a larger picture.")
    return picture


def _flatten(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")
