"""Hot-air balloons over farmland."""

import numpy as np

from puzzlemate.simulator.pictures.canvas import Canvas, arc, mix
from puzzlemate.simulator.pictures.motifs import CREAM, INK, bird, cloud, flower, house, mountain, pine, tree

_ENVELOPE = "-10,62 ~-22,44 ~-54,16 ~-54,-34 ~-24,-54 ~24,-54 ~54,-34 ~54,16 ~22,44 10,62"


def paint(c: Canvas) -> None:
    c.box(0, 0, 800, 400, ("#2b93d8", "#7fd0ee", "#d8f1ea", "#ffe9bd"))
    for radius, colour in ((130, "#fff3b033"), (92, "#fff3b055"), (58, "#ffdf5e")):
        c.disc(738, 56, radius, colour)
    for i, colour in enumerate(("#f2685c", "#ffab4a", "#ffe36e", "#7fd48a", "#7a8fe0")):
        c.line(arc(70, 380, 250 - i * 10, 250 - i * 10, 240, 360), 10, colour + "bb")
    for x, y, scale in ((44, 66, 1), (352, 60, -0.8), (600, 108, 1), (30, 214, -0.8), (452, 262, 0.9), (780, 214, 1)):
        cloud(c, x, y, scale, "#ffffff", "#cfe2f7")
    for x, y, scale in ((70, 392, 1), (610, 392, -1.15), (250, 396, -0.8), (756, 392, 0.95), (420, 398, 0.75)):
        mountain(c, x, y, scale, ("#7f78c8", "#a9b4e0"), "#ffffff")
    _fields(c)
    _farm(c)
    _balloon(c, 212, 142, 1.75, -4, ("#e8403c", "#ffc83c", "#f9873a", CREAM), "#28527a")
    _balloon(c, 482, 84, 1.1, 4, ("#17a398", CREAM), "#f2685c")
    _balloon(c, 664, 206, 1.15, 5, ("#7a48b8", "#f78fc0"), "#ffd34e")
    _balloon(c, 368, 196, 0.72, -3, ("#24488f", "#ffd34e"), None)
    _balloon(c, 548, 268, 0.5, 0, ("#f9702a", "#ffffff"), None)
    _balloon(c, 84, 276, 0.52, 3, ("#3fae5c", "#d6ee6e"), "#ffffff")
    _balloon(c, 312, 322, 0.34, 0, ("#e8408c", CREAM), None)
    for x, y, scale in ((104, 110, 1.2), (560, 150, 1.1), (586, 172, 0.8), (650, 30, 1.2), (436, 186, 0.9)):
        bird(c, x, y, scale, "#24386b", -8)
    for i in range(11):
        flower(c, 10 + i * 21, c.between(556, 590), c.between(0.9, 1.4), "#ffc21f", "#6b3a20")
    for i in range(9):
        flower(c, 640 + i * 19, c.between(560, 592), c.between(0.7, 1.1), ("#e8403c", "#ffffff")[i % 3 == 0], INK)


def _balloon(
    c: Canvas, x: float, y: float, scale: float, turn_deg: float, gores: tuple[str, ...], band: str | None
) -> None:
    with c.at(x, y, scale, turn_deg):
        for rope in ("-9,62 -7,78", "9,62 7,78"):
            c.line(rope, 0.9, "#5a3428")
        c.disc(-2, 74, 2.6, "#f2b48a")
        c.disc(3.5, 74.5, 2.3, "#8a5538")
        c.box(-9, 77, 18, 13, "#b5763f", 2.5)
        c.box(-10, 76, 20, 3.5, "#6b3f2c", 1.5)
        with c.inside(_ENVELOPE, gores[0]):
            for i, w in enumerate((44, 29, 10)):
                right = f"0,-54 ~{w},-50 ~{w * 1.05},14 ~{w * 0.4},44 {w * 0.18},63"
                left = f"{-w * 0.18},63 ~{-w * 0.4},44 ~{-w * 1.05},14 ~{-w},-50"
                c.shape(f"{right} {left}", gores[(i + 1) % len(gores)])
            if band:
                c.line(np.array([(i * 9 - 63, 8 - (i - 7) ** 2 * 0.12 + i % 2 * 8) for i in range(15)]), 5, band)
            c.shape("14,-56 ~56,-20 ~30,30 2,64 60,64 60,-56", "#2a214028")
            c.line("-42,-14 ~-41,-34 -24,-43", 3.5, "#ffffff66")
            c.box(-20, 56, 40, 8, mix(gores[0], INK, 0.4))


def _fields(c: Canvas) -> None:
    c.shape("0,372 ~140,340 ~330,392 ~560,372 ~700,350 800,376 800,600 0,600", ("#a8d46a", "#4f9f4a"))
    for x in (18, 40, 64, 150, 172, 470, 492, 520, 770, 790):
        pine(c, x, c.between(380, 392), c.between(0.4, 0.55), "#2a7f5c")
    for outline, colour, rows, lean in (
        ("0,412 ~130,384 310,420 ~250,450 200,486 ~100,462 0,478", "#f7cf4a", "#e0a52e", 60),
        ("470,412 ~640,384 800,412 800,470 ~660,446 520,474", "#e8845a", "#c95c44", -70),
        ("0,484 ~120,466 250,504 ~300,540 300,600 0,600", "#2f8a4f", "#58b05a", -90),
        ("500,484 ~660,452 800,478 800,600 560,600 ~560,530", "#9a72d4", "#6a48a8", 110),
    ):
        with c.inside(outline, colour):
            for x in range(-120, 920, 24):
                c.line(f"{x},380 ~{x + lean * 0.2},480 {x + lean * 1.6},610", 7, rows)
    river = "392,388 ~330,410 ~430,446 ~300,510 346,600 520,600 ~400,520 ~484,446 ~366,410 410,388"
    with c.inside(river, ("#bfeaf5", "#2f9fd8")):
        for _ in range(40):
            c.box(c.between(320, 500), c.between(400, 600), c.between(8, 24), 2, "#ffffff99", 1)
    c.shape("316,510 ~400,452 484,504 484,518 446,518 ~400,474 356,522 316,522", "#c9503c")
    c.line("316,508 ~400,450 484,502", 4, CREAM)
    with c.at(424, 572):
        c.shape("-18,-6 ~-6,-2 4,-4 ~0,-26 ~18,-26 12,-6 ~18,10 ~-14,12", "#ffffff")
        c.shape("13,-21 22,-17 13,-15", "#f9873a")


def _farm(c: Canvas) -> None:
    house(c, 216, 446, 46, 1, "#d8403c", CREAM, "#3c4a7b")
    house(c, 266, 450, 42, 2, CREAM, "#28527a", "#3c4a7b")
    for x, y, scale, colour in ((196, 452, 0.55, "#2f8a4f"), (492, 462, 0.7, "#f78fb0"), (284, 556, 0.9, "#8cc43a")):
        tree(c, x, y, scale, colour)
    tree(c, 562, 590, 1, "#f7a23b")
    tree(c, 772, 480, 0.8, "#1f7c62")
    with c.at(664, 476):
        c.shape("-24,0 -14,-70 14,-70 24,0", CREAM)
        c.shape("10,0 6,-70 14,-70 24,0", "#e6c9b0")
        c.shape("-18,-68 ~0,-104 18,-68", "#28527a")
        c.box(-8, -20, 13, 20, "#8a2f3a", 3)
        for turn in range(25, 360, 90):
            with c.at(0, -70, 1, turn):
                c.box(0, -56, 13, 42, "#ffffff")
                c.line("0,0 0,-57", 2.6, "#5a3428")
    with c.at(84, 446):
        c.box(-20, -34, 20, 26, "#1f7cc4", 3)
        c.box(-16, -30, 12, 11, "#d8f1fa")
        c.box(-6, -19, 32, 13, "#1f7cc4", 3)
        for x, y, radius in ((-13, -4, 12), (19, 1, 7)):
            c.disc(x, y, radius, INK)
            c.disc(x, y, radius / 2, "#e8403c")
    for x, y, scale in ((60, 518, 1), (132, 510, -0.9), (186, 534, 1.1)):
        with c.at(x, y, scale):
            c.line("-7,14 -7,4 7,4 7,14", 2.4, INK)
            for dx, dy in ((-9, 0), (-3, -4), (5, -3), (8, 2), (-1, 4)):
                c.disc(dx, dy, 7, "#fffaf0")
            c.oval(16, -3, 5.5, 4.4, INK)
