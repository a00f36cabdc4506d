"""A rocket among the planets."""

from puzzlemate.simulator.pictures.canvas import Canvas, arc, mix
from puzzlemate.simulator.pictures.motifs import CREAM, INK, beam, eye, sparkle, stars


def paint(c: Canvas) -> None:
    c.box(0, 0, 800, 600, ("#141a4a", "#2c2070", "#1a2a66"))
    violet = "0,250 ~140,150 ~300,250 ~470,90 ~640,160 800,20 800,250 ~640,330 ~480,270 ~300,440 ~140,360 0,450"
    rose = "0,310 ~150,230 ~310,320 ~480,160 ~650,220 800,110 800,190 ~650,280 ~480,220 ~300,390 ~150,300 0,380"
    c.shape(violet, "#7a34a870")
    c.shape(rose, "#e8508c70")
    c.shape("300,520 ~420,380 ~600,420 800,290 800,520", "#1798b070")
    c.glow(330, 30, 170, "#2f7fe088")
    stars(c, 330, 520)
    for radius, colour in ((170, "#e8409c55"), (138, "#ff5a6c88"), (112, "#ff9a2e"), (96, "#ffc23c"), (72, "#ffe36e")):
        c.disc(20, 16, radius, colour)
    _planets(c)
    _visitors(c)
    _moon(c)
    _rocket(c)
    _astronaut(c)


def _planet(c: Canvas, x: float, y: float, radius: float, colour: str, bands: str) -> None:
    c.glow(x, y, radius * 1.7, colour + "66")
    with c.at(x, y, radius / 50, -18), c.inside(arc(0, 0, 50, 50), colour):
        for top in range(-40, 50, 19):
            wave = f"-54,{top} ~-20,{top + c.between(2, 10)} ~20,{top + c.between(-4, 6)} 54,{top}"
            c.line(wave, c.between(4, 11), mix(bands, colour, c.between(0, 0.5)))
        _night_side(c)


def _night_side(c: Canvas) -> None:
    c.shape("16,-52 ~50,10 ~0,50 -40,36 -40,60 60,60 60,-52", "#141a4a48")


def _planets(c: Canvas) -> None:
    rings = ((132, 34, 9, "#ffe0a8"), (116, 28, 6, "#e8845a"))
    with c.at(642, 122, 1, -18):
        for rx, ry, width, colour in rings:
            c.line(arc(0, 0, rx, ry), width, colour)
    _planet(c, 642, 122, 72, "#ffb85a", "#e0643c")
    with c.at(642, 122, 1, -18):
        for rx, ry, width, colour in rings:
            c.line(arc(0, 0, rx, ry, 0, 180), width, colour)
    _planet(c, 246, 152, 36, "#f2584a", "#a8283c")
    _planet(c, 752, 392, 44, "#4fe0c0", "#178f9c")
    _planet(c, 462, 52, 27, "#b88af0", "#f7d0ff")
    _planet(c, 542, 398, 22, "#ffe36e", "#8cc43a")
    _planet(c, 36, 196, 19, "#ff9ad0", CREAM)
    c.glow(104, 332, 120, "#6fd0ffaa")
    with c.at(104, 332, 1.45), c.inside(arc(0, 0, 50, 50), ("#4fb8f0", "#1f68d0")):
        c.shape("~-52,-30 ~-16,-46 ~2,-26 ~-20,-10 ~-6,4 ~10,16 ~-10,48 ~-22,16 ~-40,-2", "#6cd06a")
        c.shape("~16,-38 ~50,-34 ~54,14 ~32,26 ~28,0 ~8,-12", "#a8dc5a")
        for x, y in ((-40, 18), (-6, -34), (12, 28), (2, -6)):
            c.box(x, y, 26, 5, "#ffffffdd", 2.5)
        _night_side(c)


def _visitors(c: Canvas) -> None:
    with c.at(372, 132, 1, 42):
        c.shape("0,-11 -130,0 0,11", "#8fe8ff77")
        c.shape("0,-7 -80,0 0,7", "#d8fbff")
        c.disc(0, 0, 11, "#ffffff")
    with c.at(668, 276, 1, 10):
        beam(c, 0, -10, 150, 90, "#c8ff9a")
        c.shape(arc(0, -6, 25, 30, 180, 360), "#bff4ff")
        c.oval(0, -15, 12, 13, "#6cd03a")
        eye(c, 0, -18, 6)
        c.oval(0, 2, 56, 15, ("#e6e6fa", "#7a78b8"))
        for x in (-36, -13, 13, 36):
            c.disc(x, 4, 4, "#ff4f6c" if abs(x) > 20 else "#ffd23c")
    with c.at(196, 52, 0.9, -24):
        for x in (-58, 18):
            c.box(x, -12, 40, 24, "#bfe0ff")
            for cell in range(6):
                c.box(x + 2 + cell % 3 * 12.6, -10 + cell // 3 * 11, 10.6, 9, "#2f68d8")
        c.line("-18,0 18,0", 3, CREAM)
        c.box(-11, -16, 22, 32, "#ffc233", 4)
        c.shape(arc(0, 30, 15, 13, 180, 360), CREAM)
    c.line("742,216 768,238 752,268 786,292", 1, "#b8e4ff")
    for x, y in ((742, 216), (768, 238), (752, 268), (786, 292), (770, 30), (150, 196), (40, 452)):
        sparkle(c, x, y, 11, "#ffe36e")
    for x, y, scale in ((232, 276, 1), (268, 244, 0.55), (160, 452, 0.8)):
        with c.at(x, y, scale, x):
            c.shape("-20,-6 -8,-19 12,-16 22,2 10,18 -12,16", "#b08a7c")
            c.disc(-5, -4, 6, "#7a5a5c")
            c.disc(9, 7, 3.5, "#7a5a5c")


def _moon(c: Canvas) -> None:
    with c.inside("0,520 ~200,470 ~560,476 800,516 800,600 0,600", ("#e0d4f0", "#8a78c0")):
        for x, y, size in (
            (52, 562, 36),
            (258, 574, 28),
            (330, 520, 17),
            (560, 572, 34),
            (764, 574, 24),
            (470, 512, 14),
        ):
            c.oval(x, y + 2, size + 4, size * 0.36 + 3, "#f2eafa")
            c.oval(x, y, size, size * 0.36, ("#54448c", "#8a78c0"))
    c.shape(arc(668, 524, 58, 58, 180, 360), ("#d8fbff", "#4fb8d8"))
    for x, height in ((640, 20), (668, 36), (694, 24)):
        c.line(f"{x},522 {x},{524 - height}", 3, "#1f7c52")
        c.disc(x, 522 - height, 10, "#3fbe5c")
    c.line(arc(668, 524, 30, 58, 180, 360), 1.5, "#ffffff")
    c.box(604, 520, 128, 12, "#f9702a", 5)
    with c.at(156, 540):
        c.line("18,-20 18,-46", 3, INK)
        c.box(8, -56, 26, 14, "#ffffff", 4)
        c.disc(27, -49, 4, "#2f68d8")
        c.box(-36, -24, 72, 22, "#ffb52e", 6)
        c.box(-42, -32, 46, 6, "#2f68d8", 2)
        for x in (-27, 0, 27):
            c.disc(x, 4, 11, INK)
            c.disc(x, 4, 4.5, CREAM)
    for x, y, scale, turn in ((238, 574, 0.8, -24), (276, 576, 0.7, 26), (257, 578, 1.15, 2)):
        with c.at(x, y, scale, turn):
            c.shape("-7,0 -10,-38 0,-52 10,-38 7,0", "#ff6ab0")
            c.shape("0,0 0,-52 10,-38 7,0", "#c0308c")
    with c.at(556, 574):
        c.line("-18,-52 -8,-34 8,-34 18,-52", 2.4, "#2f9c3c")
        c.shape("-22,6 ~-26,-44 ~26,-44 22,6 ~0,14", ("#8ce04a", "#3fae4c"))
        eye(c, -18, -54, 6.5)
        eye(c, 18, -54, 6.5)
        c.line("-9,-16 ~0,-6 9,-16", 2, INK)
    c.line("398,574 398,504", 3, INK)
    c.shape("399,504 ~420,498 ~430,512 448,506 448,534 ~430,540 ~420,526 399,532", "#e8403c")
    sparkle(c, 422, 519, 10, CREAM)


def _rocket(c: Canvas) -> None:
    with c.at(404, 278, 1.15, 36):
        c.glow(0, 110, 80, "#ff9a2e88")
        for size, colour in ((1, "#f2502c"), (0.74, "#ffb52e"), (0.45, "#fff6cf")):
            with c.at(0, 72, size):
                c.shape("-18,0 ~-36,40 0,118 ~36,40 18,0", colour)
        for side in (1, -1):
            with c.at(0, 0, side):
                c.shape("28,10 ~66,36 58,92 ~46,64 22,60", "#e8403c")
        c.box(-19, 62, 38, 14, "#54548c", 3)
        with c.inside("0,-120 ~50,-62 ~38,30 24,66 -24,66 ~-38,30 ~-50,-62", "#fffaf0"):
            c.shape("-50,-124 50,-124 50,-74 ~0,-60 -50,-74", "#e8403c")
            c.box(-50, 34, 100, 11, "#17a398")
            c.shape("4,-120 ~34,-40 12,68 60,68 60,-120", "#2a214026")
        for y, radius in ((-32, 19), (9, 11)):
            c.disc(0, y, radius, "#54548c")
            c.disc(0, y, radius * 0.74, ("#bff4ff", "#2f98e0"))


def _astronaut(c: Canvas) -> None:
    c.line("444,272 ~480,350 ~510,290 552,288", 1.6, CREAM)
    with c.at(556, 276, 0.9, 16):
        c.box(-25, -14, 40, 40, "#9a9ac8", 6)
        for limb in ("-14,-4 ~-32,2 -38,18", "14,-4 ~32,-8 36,-28", "-8,26 ~-10,44 -22,54", "8,26 ~18,40 14,58"):
            c.line(limb, 13, "#f2f2fc")
        for x, y in ((-38, 19), (36, -29), (-23, 55), (14, 59)):
            c.disc(x, y, 7.5, "#f9702a")
        c.box(-17, -12, 34, 44, "#ffffff", 10)
        c.box(-9, 4, 18, 12, "#2f98e0", 2)
        c.disc(0, -27, 21, "#ffffff")
        c.oval(1, -27, 15, 12, ("#ffc23c", "#b8502a"))
