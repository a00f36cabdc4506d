"""A table as plain data. Change one with `dataclasses.replace`; any camera can then photograph it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from puzzlemate.media import Point, Slot
from puzzlemate.simulator.geometry import Pose

Surface = Literal["wood", "walnut", "white", "dark", "cloth", "felt", "stone"]
Gesture = Literal["holding", "pointing", "covering"]
PropKind = Literal["book", "cup", "pencil", "phone"]


@dataclass(frozen=True)
class Misplaced:
    slot: Slot
    """Where the piece belongs."""
    turn_cw_deg: float = 0.0


@dataclass(frozen=True)
class Board:
    pose: Pose
    """Of the finished picture's centre."""
    empty: frozenset[Slot] = frozenset()
    misplaced: Mapping[Slot, Misplaced] = field(default_factory=dict)
    """By the slot that each is pressed into."""


@dataclass(frozen=True)
class Loose:
    slot: Slot
    pose: Pose
    """Of the centre of its cell."""
    foreign: bool = False
    """Cut from that slot of another puzzle."""
    joined: tuple[Slot, ...] = ()
    """Further pieces locked to this one."""


@dataclass(frozen=True)
class Hand:
    gesture: Gesture
    pose: Pose
    """Of what is held, pointed at or covered. Unturned, the arm reaches straight out from the wearer."""
    piece: int | None = None
    """The loose piece held or pointed at, by its index. A held one is lifted above the others."""
    skin: float = 0.3
    """From 0, pale, to 1, dark."""


@dataclass(frozen=True)
class Prop:
    kind: PropKind
    pose: Pose
    seed: int = 0


@dataclass(frozen=True)
class Patch:
    """A soft ellipse of shadow or glare."""

    pose: Pose
    radii: Point
    strength: float
    """From 0 to 1."""
    softness: float = 0.4
    """The share of the radius over which it fades."""


@dataclass(frozen=True)
class Light:
    level: float = 1.0
    """1 is a well-lit room, 0.4 a dim one. Dimmer photos are noisier."""
    cast_rgb: tuple[float, float, float] = (1.0, 1.0, 1.0)
    slope: Point = (0.0, 0.0)
    """Change of brightness from the photo's centre to its right and its bottom edge."""
    shadows: tuple[Patch, ...] = ()
    glares: tuple[Patch, ...] = ()


@dataclass(frozen=True)
class Layout:
    board: Board | None
    loose: tuple[Loose, ...]
    extent: Point
    """Half the width and half the depth of the working area around the origin, which a camera keeps in view."""
    surface: Surface = "wood"
    props: tuple[Prop, ...] = ()
    hands: tuple[Hand, ...] = ()
    light: Light = Light()
    seed: int = 0
    """Of the table's grain and the floor's colour."""
