"""A harbour town at sunset."""

from puzzlemate.simulator.pictures.canvas import Canvas, arc, mix
from puzzlemate.simulator.pictures.motifs import CREAM, INK, beam, bird, bunting, cloud, house, sparkle, tree

_HILL_HOUSES = (
    (8, 236, 54, 2, "#f7e3c0", "#c9503c"), (118, 250, 50, 1, "#f29e8e", "#6d3b5c"),
    (180, 280, 58, 2, "#a9d8c8", "#c9503c"), (252, 310, 48, 1, "#fff0c9", "#3f5f94"),
)  # fmt: skip
_QUAY_HOUSES = (
    (-6, 62, 3, "#e8483f", "#5b2a4a"), (56, 60, 4, "#ffc845", "#b8452f"), (116, 56, 3, "#2f8fc4", "#fff4dc"),
    (172, 66, 2, "#f78fa7", "#3c3a6b"), (238, 54, 3, "#3fae7c", "#8a2f3a"), (292, 62, 2, "#f9873a", "#28527a"),
    (354, 46, 1, "#9a6fd0", "#fff4dc"),
)  # fmt: skip


def paint(c: Canvas) -> None:
    _sky(c)
    _sea(c)
    _town(c)
    _lighthouse(c)
    _sailing_boat(c, 432, 352, 0.36, "#3c3a6b", CREAM)
    _sailing_boat(c, 590, 372, -0.42, "#8a2f3a", "#2fb5a8")
    _sailing_boat(c, 530, 532, 1.2, "#c9303c", "#ffc845")
    _trawler(c)
    _foreground(c)


def _sky(c: Canvas) -> None:
    c.box(0, 0, 800, 340, ("#34479a", "#8a62b8", "#f2789a", "#ffa860", "#ffe08a"))
    for radius, colour in ((200, "#ffd98a22"), (150, "#ffd98a33"), (104, "#ffe9a855"), (64, "#fff6cf")):
        c.disc(505, 288, radius, colour)
    c.shape("34,24 ~6,44 ~34,82 66,62 ~34,66 ~24,44", "#ffeeb0")
    for x, y, size in ((88, 26, 7), (128, 16, 4), (236, 22, 8), (372, 16, 5), (452, 34, 9), (578, 14, 5), (774, 22, 8)):
        sparkle(c, x, y, size, CREAM)
    cloud(c, 168, 98, 1.1, "#f9b4c4", "#c77fb8")
    cloud(c, 690, 82, -1.3, "#ffc7b0", "#e58aa8")
    cloud(c, 372, 186, -0.95, "#ffe6c4", "#ffa98e")
    cloud(c, 596, 226, 0.7, CREAM, "#ffbf8a")
    cloud(c, 800, 170, 0.7, "#ffd9c0", "#f58f98")
    for x, y, scale, turn in ((258, 140, 1.7, -12), (222, 176, 1.1, 8), (452, 126, 1.3, 10), (486, 158, 1, -10)):
        bird(c, x, y, scale, INK, turn)
    bird(c, 548, 62, 2.3, CREAM, -14)
    with c.at(338, 66, 1, -6):
        with c.inside("-52,0 ~-30,-24 ~48,-26 ~48,26 ~-30,24", "#fff0c9"):
            for y in (-15, -3, 9):
                c.box(-54, y, 110, 6, "#2fb5a8")
        c.shape("-36,-9 -56,-22 -52,0 -56,22 -36,9 -44,0", "#e8483f")
        c.box(-8, 21, 28, 9, "#e8483f", 4)
    c.shape("560,332 ~610,290 ~650,312 ~720,262 800,300 800,332", "#b8649a")


def _sea(c: Canvas) -> None:
    c.box(0, 330, 800, 270, ("#f9a87c", "#4fb0b8", "#1f86a8", "#175f94", "#153f78"))
    for _ in range(150):
        y = c.between(338, 600)
        c.box(c.between(-20, 800), y, c.between(0.05, 0.2) * (y - 260), (y - 200) / 150, "#d8f6f044", 0.4)
    for step in range(10):
        half = 58 - step * 4 + c.between(-12, 12)
        c.box(505 - half + c.between(-8, 8), 334 + step * 9, 2 * half, 4, mix("#fff6cf", "#ffb866", step / 9), 2)


def _town(c: Canvas) -> None:
    c.shape("0,176 ~90,150 ~230,250 ~360,290 412,392 0,392", ("#5fa86b", "#1f6b62"))
    for x, y, scale, colour in ((18, 186, 0.7, "#2f8562"), (150, 214, 0.6, "#f7b23b"), (322, 320, 0.6, "#8cc45a")):
        tree(c, x, y, scale, colour)
    c.box(70, 158, 36, 110, CREAM)
    c.box(100, 158, 6, 110, "#e6c9b0")
    c.shape("65,159 ~84,140 88,104 ~92,140 111,159", "#1f9c94")
    c.disc(87, 180, 12, "#3c3a6b")
    c.disc(87, 180, 10, "#ffe08a")
    c.line("87,173 87,180 93,183", 1.6, INK)
    c.box(82, 204, 10, 24, "#3c3a6b", 5)
    for x, y, width, floors, wall, roof in _HILL_HOUSES:
        house(c, x, y, width, floors, wall, roof, "#3c4a7b")
    for x, width, floors, wall, roof in _QUAY_HOUSES:
        house(c, x, 388, width, floors, wall, roof, "#2c3a6b")
        for step in range(6):
            inset = c.between(0, 5) + step * 3
            c.box(x + inset, 413 + step * 8, max(8, width - 2 * inset), 5, wall + f"{210 - step * 28:02x}", 2.5)
    c.box(-4, 388, 420, 22, "#7b6285", 2)
    c.box(-4, 386, 424, 6, "#e6c9b0", 2)
    for x in range(26, 400, 60):
        c.shape(arc(x, 410, 15, 13, 180, 360), "#3a2c52")


def _lighthouse(c: Canvas) -> None:
    for turn in (5, 185):
        beam(c, 712, 176, 190, turn, "#fff6cf")
    with c.inside("690,198 734,198 746,372 678,372", CREAM):
        for y in (222, 282, 342):
            c.shape(f"670,{y + 12} 750,{y - 8} 750,{y + 22} 670,{y + 42}", "#e03a3c")
        c.shape("722,198 750,198 750,372 728,372", "#2a214030")
    c.box(706, 262, 10, 16, INK, 5)
    c.glow(712, 176, 48, "#fff0a0")
    c.box(697, 162, 30, 30, "#ffe36e")
    for x in (697, 712, 727):
        c.line(f"{x},162 {x},192", 2, INK)
    c.shape("690,163 ~704,154 712,136 ~720,154 734,163", "#c9303c")
    c.box(682, 190, 60, 9, INK, 3)
    house(c, 748, 374, 56, 1, "#fff0c9", "#28527a", "#2c3a6b")
    with c.inside("622,430 646,388 672,366 740,362 800,370 800,446 716,450", "#574372"):
        c.shape("646,388 672,366 706,372 684,404 650,432 622,430", "#8a6a94")
        c.shape("726,384 770,378 784,420 742,440", "#40305c")
        c.shape("660,360 800,360 800,384 ~760,392 730,378 ~690,388 664,376", "#6cb565")
    c.line("616,433 ~660,448 700,450 ~750,456 800,448", 4, "#e8fbf6")


def _sailing_boat(c: Canvas, x: float, y: float, scale: float, hull: str, jib: str) -> None:
    with c.at(x, y, scale):
        c.oval(0, 15, 62, 5, "#10305c55")
        with c.inside("-3,-122 ~-42,-72 -52,-14 -3,-14", "#fffaf0"):
            c.box(-60, -62, 60, 11, hull)
            c.box(-60, -45, 60, 5, hull)
        c.shape("4,-112 ~46,-66 56,-14 ~26,-22 4,-14", jib)
        c.line("0,-132 0,-6", 2.6, "#5a3428")
        c.shape("1,-133 20,-128 1,-122", hull)
        with c.inside("-58,-8 64,-10 ~54,14 36,15 -42,15 ~-54,10", hull):
            c.box(-60, -4, 130, 3.5, CREAM)


def _trawler(c: Canvas) -> None:
    with c.at(262, 532):
        c.oval(0, 24, 98, 7, "#10305c66")
        c.line("44,-14 44,-84", 3, CREAM)
        bunting(c, 16, -92, 66, 26)
        c.line("-46,-50 -46,-86", 3, CREAM)
        c.box(-24, -70, 14, 24, "#e8483f")
        c.box(-54, -50, 66, 44, CREAM, 3)
        c.box(-59, -55, 76, 7, "#28527a", 3)
        for x in (-46, -27, -8):
            c.box(x, -41, 13, 14, "#4fc3dc", 2)
        with c.inside("-88,-12 ~20,-6 96,-28 ~86,14 62,24 -70,24 ~-86,12", "#ffc233"):
            c.box(-90, 13, 190, 12, "#b8352f")
            c.line("-88,-10 ~20,-4 96,-26", 7, "#1f7c74")
        for x in (-50, -14, 22):
            c.disc(x, 3, 6.5, INK)
            c.disc(x, 3, 3, CREAM)


def _foreground(c: Canvas) -> None:
    for x in (14, 70, 126):
        c.box(x - 8, 524, 16, 80, "#6b3f2c", 4)
        c.oval(x, 525, 8, 3.5, "#c9925c")
    c.box(-4, 556, 156, 15, "#b5763f", 2)
    c.line(arc(42, 568, 17, 17), 11, CREAM)
    for start in range(0, 360, 90):
        c.line(arc(42, 568, 17, 17, start + 10, start + 20), 11, "#e8483f")
    with c.at(72, 498):
        c.line("-4,10 -4,26 2,26", 2, "#f9873a")
        c.shape("-34,-4 ~-8,-10 6,-14 ~4,-34 ~26,-34 22,-14 ~26,14 ~-12,18", "#ffffff")
        c.shape("-38,-8 ~-6,-14 8,-6 ~6,10 ~-16,8", "#8f9cc0")
        c.shape("21,-25 36,-21 21,-18", "#ffb52e")
        c.disc(16, -24, 1.8, INK)
    with c.at(742, 556):
        c.shape("-22,30 ~-6,0 -10,-18 ~-46,-22 -50,-54 ~-26,-40 0,-42 ~24,-44 46,-62 ~46,-24 10,-18 ~12,6 30,30", INK)
        c.shape("-40,-42 ~-20,-34 0,-34 ~20,-36 38,-48 ~30,-28 0,-24 ~-28,-26", "#7c86c4")
        c.line("-46,32 ~-32,18 -22,30 ~-8,22 2,32 ~16,20 28,30 ~40,20 52,32", 5, "#e8fbf6")
    with c.at(652, 512, 1, 8):
        with c.inside("-15,14 -6,-30 6,-30 15,14", "#35c47a"):
            c.box(-16, -14, 32, 10, CREAM)
        c.disc(0, -35, 6, "#ffe36e")
        c.box(-21, 10, 42, 9, INK, 4)
    with c.at(398, 574):
        c.shape("-36,-8 38,-11 ~30,12 18,12 -24,12 ~-34,6", "#f78fa7")
        c.line("-36,-8 38,-11", 4, CREAM)
        c.line("-6,-22 22,16", 3, "#ffc845")
