"""Six posters, drawn in code, with something to recognise on every piece of a 6x8 puzzle."""

import importlib
from functools import cache

from puzzlemate.errors import BadInputError
from puzzlemate.media import Image
from puzzlemate.simulator.pictures.canvas import Canvas

NAMES = ("harbour", "balloons", "reef", "space", "forest", "winter")


@cache
def draw(name: str) -> Image:
    """1600 x 1200 and the same every time. It is shared between callers, so copy it before drawing on it."""
    if name not in NAMES:
        raise BadInputError(f"There is no demo picture {name!r}; choose one of {', '.join(NAMES)}.")
    canvas = Canvas()
    importlib.import_module(f"{__name__}.{name}").paint(canvas)
    canvas.image.flags.writeable = False
    return canvas.image
