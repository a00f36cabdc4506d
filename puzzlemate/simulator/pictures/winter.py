"""A night train over a snowy village, under the northern lights."""

import math

import numpy as np

from puzzlemate.simulator.pictures.canvas import Canvas, arc, mix
from puzzlemate.simulator.pictures.motifs import INK, beam, bunting, house, mountain, pine, sparkle, stars

_SNOW = "#f4f8ff"
_HOUSES = (
    (14, 492, 62, 2, "#d8403c"), (84, 482, 56, 3, "#ffb83c"), (148, 494, 66, 1, "#2f9c94"),
    (520, 486, 58, 1, "#e8709c"), (586, 480, 62, 2, "#4f7fd8"), (656, 492, 56, 3, "#f9803a"),
)  # fmt: skip


def paint(c: Canvas) -> None:
    _sky(c)
    for x, y, scale in ((60, 330, 1.25), (700, 330, -1.4), (470, 330, 1), (260, 334, -0.9)):
        mountain(c, x, y, scale, ("#6a74c4", "#3a4494"), "#e0ecff")
    c.box(0, 326, 800, 130, ("#3a4494", "#8fa4e0"))
    for x in range(10, 800, 38):
        pine(c, x, c.between(404, 430), c.between(0.5, 0.9), "#1f5a70", "#cfe0fa")
    _viaduct(c)
    _train(c)
    _village(c)
    _pond(c)
    _snowman(c)
    _deer(c)
    for _ in range(130):
        c.disc(c.between(0, 800), c.between(200, 600), c.between(0.7, 1.8), "#ffffff")


def _sky(c: Canvas) -> None:
    c.box(0, 0, 800, 330, ("#141a52", "#2c2c88", "#8a4aa8", "#f08aa0"))
    xs = np.arange(-4, 806, 4)
    for base, phase, colour in ((92, 2.2, "#ff6ad0"), (196, 4.4, "#3cc8ff"), (146, 0, "#4fffb0")):
        foot = base + 30 * np.sin(xs / 88 + phase) + 10 * np.sin(xs / 37) - xs * 0.04
        height = 52 + 14 * np.sin(xs / 29 + phase) + 7 * np.sin(xs / 11)
        for share in (1, 0.78, 0.58, 0.4, 0.24, 0.1):
            rim = np.column_stack([xs, foot - height * share])
            c.shape(np.vstack([np.column_stack([xs, foot]), rim[::-1]]), colour + "30")
    stars(c, 150, 220)
    c.glow(690, 66, 96, "#fff0b066")
    with c.inside(arc(690, 66, 42, 42), "#fff3c4"):
        for x, y, radius in ((676, 52, 9), (706, 78, 12), (674, 86, 5), (706, 44, 4)):
            c.disc(x, y, radius, "#f0d898")
    c.shape("84,44 10,14 86,38", "#ffe9a8aa")
    sparkle(c, 88, 42, 16, "#ffe36e")


def _viaduct(c: Canvas) -> None:
    span = "0,0 97,0 97,130 84,130 84,60 ~84,22 ~12,22 12,60 12,130 0,130"
    for x in range(-30, 800, 96):
        with c.at(x, 322), c.inside(span, ("#b8707c", "#6b4478")):
            for _ in range(26):
                c.box(c.between(-4, 92), c.between(4, 120), 9, 4, "#ffd8c044", 1)
    c.box(0, 316, 800, 8, _SNOW)


def _train(c: Canvas) -> None:
    for step in range(8):
        c.disc(548 - step**1.5 * 9, 228 - step**0.6 * 13 + step % 2 * 6, 8 + step * 2, mix(_SNOW, "#c0a8e8", step / 9))
    beam(c, 584, 284, 160, 0, "#fff0b0")
    for x, colour in ((128, "#2f88d8"), (240, "#ffb52e"), (352, "#1fa874")):
        c.line(f"{x + 100},300 {x + 116},300", 3, INK)
        c.box(x, 264, 104, 42, colour, 5)
        c.box(x - 3, 258, 110, 9, _SNOW, 4)
        for pane in range(4):
            c.box(x + 8 + pane * 23.5, 273, 17, 16, "#fff3b8", 3)
    c.box(548, 238, 16, 36, INK, 2)
    c.box(543, 235, 26, 8, "#ffc233", 3)
    c.box(496, 268, 94, 36, "#e0343c", 14)
    c.box(466, 252, 44, 54, "#b82438", 4)
    c.box(461, 246, 54, 9, INK, 4)
    c.box(476, 262, 22, 18, "#fff3b8", 3)
    for x in (526, 566):
        c.box(x, 268, 4, 36, "#ffc233")
    c.shape("584,298 606,316 580,316", "#ffc233")
    for x in (148, 212, 260, 324, 372, 436, 486, 520, 544, 568):
        c.disc(x, 307, 9.5, INK)
        c.disc(x, 307, 4, "#ff8a6a")


def _village(c: Canvas) -> None:
    c.shape("0,452 ~160,426 ~400,462 ~640,430 800,448 800,600 0,600", (_SNOW, "#dbe6fc", "#a8bcf0"))
    for x, y, width, floors, wall in _HOUSES:
        c.glow(x + width / 2, y, 52, "#ffd86a88")
        house(c, x, y, width, floors, wall, _SNOW, "#ffe9a0")
    for x in (224, 356):
        c.line(f"{x},498 {x},440", 3, INK)
        c.glow(x, 436, 24, "#ffe08a")
        c.disc(x, 436, 7, "#fff3b8")
    bunting(c, 290, 442, 70, 26)
    c.glow(420, 440, 90, "#ffe08a66")
    pine(c, 420, 500, 1.55, "#178f5c")
    for i in range(22):
        c.disc(420 + math.sin(i * 2.4) * (4.2 + i * 1.32), 392 + i * 4.4, 3.4, ("#ff4a4a", "#ffd23c", "#8fe0ff")[i % 3])
    sparkle(c, 420, 372, 16, "#ffd23c")
    pine(c, 768, 520, 1.6, "#1f6f68", _SNOW)
    pine(c, 18, 612, 1.25, "#1f6f68", _SNOW)


def _pond(c: Canvas) -> None:
    with c.inside(arc(392, 554, 168, 40), ("#9ce4f4", "#48a8e0")):
        c.line(arc(350, 562, 70, 15, -40, 250), 1.4, "#ffffff")
        c.line(arc(460, 556, 56, 13, 120, 400), 1.4, "#ffffff")
    for x, y, scale, coat, hat in (
        (282, 560, 1, "#e0343c", "#ffd23c"), (366, 576, -0.85, "#7a48b8", "#ff9ad0"),
        (486, 566, -1.1, "#f9902a", "#178f5c"),
    ):  # fmt: skip
        with c.at(x, y, scale, 8 * scale):
            c.line("3,0 2,-18 -8,-12 -20,-14", 4.4, INK)
            c.line("-16,-36 0,-33 16,-28", 4.4, coat)
            c.shape("-5,-39 7,-39 11,-16 -9,-16", coat)
            c.disc(2, -45, 6.5, "#f2b48a")
            c.shape("-5,-46 ~0,-62 9,-47", hat)
            c.line("6,-38 -4,-39 -16,-45", 3, hat)


def _snowman(c: Canvas) -> None:
    with c.at(140, 586):
        c.oval(6, 2, 42, 7, "#7f94d8")
        c.line("-48,-68 -18,-50 18,-50 46,-70", 2.6, "#5a3428")
        for y, radius in ((-22, 28), (-52, 21), (-79, 15)):
            c.disc(0, y, radius, ("#ffffff", "#ffffff", "#bccbf4"))
        c.line("-13,-66 ~0,-60 13,-66 16,-44", 6, "#e0343c")
        c.box(-11, -112, 22, 21, INK, 2)
        c.box(-18, -94, 36, 5, INK, 2)
        c.shape("0,-80 20,-76 0,-74", "#f9702a")
        for x, y in ((-6, -83), (5, -83), (0, -50), (0, -38), (0, -22)):
            c.disc(x, y, 2.1, INK)


def _deer(c: Canvas) -> None:
    c.line("566,582 624,582 ~638,582 636,570", 3, "#ffc233")
    c.shape("566,548 ~580,548 584,562 616,562 630,552 ~630,578 612,578 574,578", "#c9283c")
    c.box(586, 542, 17, 20, "#2fb58a")
    c.box(604, 549, 13, 13, "#8a5ad0")
    c.line("630,558 ~660,566 700,546", 1.2, INK)
    with c.at(700, 556):
        for leg in ("-20,4 -24,34", "-12,4 -10,34", "14,4 12,34", "20,2 30,16 26,28"):
            c.line(leg, 4.4, "#7a4a30")
        c.box(-28, -13, 54, 25, "#a8683c", 12)
        c.line("18,-4 27,-26", 14, "#a8683c")
        c.shape("20,-34 ~34,-40 48,-26 ~40,-19 24,-20", "#a8683c")
        for antler in ("26,-36 ~24,-52 10,-60", "23,-48 30,-60", "18,-55 18,-66"):
            c.line(antler, 2.6, "#5a3428")
        c.box(-12, -14, 20, 16, "#e0343c", 3)
        c.disc(47, -26, 3.4, "#e0343c")
        c.disc(33, -30, 1.6, INK)
