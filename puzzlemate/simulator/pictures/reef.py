"""A coral reef."""

from puzzlemate.simulator.pictures.canvas import Canvas, arc, mix
from puzzlemate.simulator.pictures.motifs import CREAM, INK, beam, eye, frond


def paint(c: Canvas) -> None:
    _water(c)
    _whale(c)
    _submarine(c)
    _turtle(c)
    _jellyfish(c, 62, 160, 1.15, "#ff9ad0")
    _jellyfish(c, 742, 236, 1, "#c9a8ff")
    _jellyfish(c, 142, 236, 0.6, "#ffd9a0")
    for x, y, scale, body, stripe in (
        (372, 362, 1.45, "#ff7a22", "#ffffff"), (452, 408, 0.85, "#ff7a22", "#ffffff"),
        (652, 342, -1.3, "#ffdc3c", "#24306b"), (738, 58, -1.1, "#f2506c", "#ffd0c0"),
        (52, 52, 0.95, "#ffd23c", "#f9873a"), (548, 338, -0.8, "#a862e0", "#ffe36e"),
        (246, 388, 0.9, "#7fe08a", "#17787c"), (652, 140, -0.8, CREAM, "#e8483f"),
        (52, 312, 0.9, "#e8483f", "#ffd34e"), (352, 222, 0.65, "#ff9ad0", "#8a2f7a"),
    ):  # fmt: skip
        _fish(c, x, y, scale, body, stripe)
    for i in range(13):
        with c.at(500 + i % 5 * 30 + c.between(-8, 8), 24 + i // 5 * 24 + c.between(-6, 6), 1, -10):
            c.shape("11,0 ~0,-8 -8,0 -14,-5 -14,5 -8,0 ~0,8", "#14609c")
    _puffer(c)
    _sea_bed(c)
    _octopus(c)
    _treasure(c)


def _water(c: Canvas) -> None:
    c.box(0, 0, 800, 600, ("#6fe3dc", "#22b0d0", "#1878bc", "#1c4a9c", "#232a70"))
    for x, width in ((70, 44), (200, 26), (330, 60), (500, 30), (640, 50)):
        c.shape(f"{x},0 {x + width},0 {x + 150 + width * 2},560 {x + 130},560", "#ffffff14")
    for x in range(0, 800, 64):
        c.oval(x + 20, 0, 44, c.between(8, 15), "#e0fff888")
    c.shape("0,380 ~70,330 ~150,450 ~300,430 ~420,490 ~560,420 ~680,440 ~750,340 800,360 800,600 0,600", "#27408f")
    for x, y in ((118, 120), (428, 184), (606, 232), (786, 330), (312, 330), (706, 420), (196, 340)):
        for step in range(4):
            bubble = arc(x + c.between(-9, 9), y - step * 17, 2.5 + step * 1.3, 2.5 + step * 1.3)
            c.shape(bubble, "#ffffff33")
            c.line(bubble, 1.2, "#e8ffffcc")


def _whale(c: Canvas) -> None:
    with c.at(300, 98, 1, 4):
        c.shape("-112,-14 ~-146,-14 -156,-42 ~-132,-44 -120,-32 ~-116,-52 -94,-58 ~-92,-30", "#2a4a9c")
        body = "-122,-30 -104,-30 ~-84,-2 ~-20,-46 ~90,-58 ~132,-10 ~110,44 ~0,56 ~-100,30"
        with c.inside(body, ("#3a66c0", "#24408c")):
            c.shape("134,4 ~70,22 30,12 ~-20,36 -90,24 -60,70 134,70", "#e0f2fa")
            for y in (22, 30, 38):
                c.line(f"126,{y - 6} ~70,{y + 14} 10,{y + 6}", 1.4, "#9cc0e0")
            for _ in range(12):
                c.disc(c.between(-30, 70), c.between(-40, -16), c.between(1.2, 3), "#8fb4ee")
        c.shape("24,20 ~18,58 -22,70 ~-16,40 -4,20", "#1f3678")
        eye(c, 66, 0, 5.5)


def _submarine(c: Canvas) -> None:
    with c.at(506, 232, 1, -5):
        beam(c, 60, 0, 130, 6, "#fffbd0")
        c.line("4,-44 4,-66 18,-66", 6, "#e8483f")
        c.box(-22, -50, 44, 26, "#f9a22a", 7)
        c.shape("-58,0 -88,-24 -82,0 -88,24", "#e8483f")
        with c.inside(arc(0, 0, 72, 35), "#ffd23c"):
            c.oval(0, 42, 90, 26, "#f9a22a")
            c.box(54, -40, 30, 80, "#e8483f")
        for x in (-36, -4, 28):
            c.disc(x, -3, 12, "#b8552a")
            c.disc(x, -3, 8.5, ("#e0fbff", "#4fc3dc"))


def _turtle(c: Canvas) -> None:
    with c.at(240, 274, 1, -14):
        for flipper in ("20,6 ~26,50 -14,62 ~6,36 0,8", "-34,6 ~-44,34 -68,30 ~-56,16 -48,2"):
            c.shape(flipper, "#8fd46a")
        c.shape("36,-8 ~56,-26 ~84,-18 ~80,6 38,10", "#8fd46a")
        eye(c, 66, -10, 4)
        c.oval(-4, 5, 50, 11, "#f7e3a0")
        with c.inside("-56,4 ~-44,-44 ~34,-46 46,4 ~0,12", "#7a4a28"):
            for x, y in ((-42, -4), (-18, -2), (6, -2), (30, -4), (-30, -25), (-6, -25), (18, -25)):
                with c.at(x, y):
                    c.shape("0,-12 10,-6 10,5 0,10 -10,5 -10,-6", "#c98a3a")


def _jellyfish(c: Canvas, x: float, y: float, scale: float, colour: str) -> None:
    with c.at(x, y, scale, 10):
        c.glow(0, 0, 60, colour + "66")
        for dx in range(-20, 21, 10):
            c.line(f"{dx},4 ~{dx - 9},24 ~{dx + 9},44 {dx - 2},{c.between(60, 80)}", 2.6, mix(colour, CREAM, 0.4))
        c.shape("-30,6 ~-32,-32 ~32,-32 30,6 ~22,14 15,6 ~8,14 0,6 ~-8,14 -15,6 ~-22,14", (CREAM, colour, colour))
        for dx, dy in ((-14, -8), (2, -14), (15, -5)):
            c.disc(dx, dy, 3.4, mix(colour, "#c0308c", 0.5))


def _fish(c: Canvas, x: float, y: float, scale: float, body: str, stripe: str) -> None:
    fins = mix(body, "#8a1f3a", 0.25)
    with c.at(x, y, scale, c.between(-12, 12)):
        c.shape("-22,0 -44,-16 ~-37,0 -44,16", fins)
        c.shape("12,-14 ~-2,-32 -18,-22 -14,18 ~-4,28 6,14", fins)
        with c.inside("32,1 ~18,-22 ~-14,-20 -28,0 ~-14,20 ~18,22", body):
            for dx in (-20, -5, 9):
                c.line(f"{dx},-22 ~{dx + 7},0 {dx},22", 5.5, stripe)
        eye(c, 21, -3, 3.8)


def _puffer(c: Canvas) -> None:
    with c.at(742, 146, -1):
        spines = arc(0, 0, 25, 25)[::2]
        spines[1::2] *= 1.34
        c.shape("-22,0 -42,-12 -42,12", "#f9802a")
        c.shape(spines, "#f9802a")
        c.disc(0, 0, 26, ("#ffb52e", "#ffd98a", CREAM))
        eye(c, 12, -6, 6)


def _coral(c: Canvas, depth: int, colour: str) -> None:
    c.line("0,0 ~3,-14 0,-30", 11, colour)
    if not depth:
        c.disc(0, -30, 6.5, mix(colour, CREAM, 0.5))
        return
    for turn in (-30, 28):
        with c.at(0, -29, c.between(0.68, 0.85), turn + c.between(-10, 10)):
            _coral(c, depth - 1, colour)


def _sea_bed(c: Canvas) -> None:
    for x, y, scale, turn, colour in (
        (14, 500, 1.9, 4, "#1fae7c"), (784, 500, -2.2, -4, "#58c95a"), (500, 560, 1.6, -6, "#2fd0b0"),
        (318, 560, -1.4, 4, "#9cd84a"),
    ):  # fmt: skip
        frond(c, x, y, scale, turn, colour)
    for x, y, scale, colour in ((110, 510, 1.4, "#ff5f7e"), (716, 520, 1.3, "#ff9a3c"), (388, 556, 1, "#d86fe8")):
        with c.at(x, y, scale):
            _coral(c, 4, colour)
    c.shape("0,540 ~180,516 ~380,566 ~600,528 800,544 800,600 0,600", ("#fadf9c", "#e0a868"))
    for _ in range(70):
        c.oval(c.between(0, 800), c.between(556, 600), 2.4, 1.3, "#b97f4a")
    c.shape("-10,580 ~-10,476 ~90,486 ~150,500 164,566 ~80,590", ("#7a56b0", "#43307c"))
    c.shape("672,566 ~680,496 ~770,500 810,480 810,584", ("#3f78a8", "#2a3f7c"))
    for x, height, colour in ((28, 52, "#ffd23c"), (48, 70, "#ffb52e"), (68, 42, "#ffd23c"), (764, 56, "#ff7ab0")):
        c.box(x - 9, 578 - height, 18, height, colour, 8)
        c.oval(x, 585 - height, 6, 3.4, mix(colour, INK, 0.55))
    for x, y, scale, colour in ((126, 566, 1, "#ff6a3c"), (706, 572, 0.9, "#e8305c")):
        for turn in range(10, 370, 72):
            with c.at(x, y, scale, turn):
                c.shape("-8,0 ~-3,-26 ~3,-26 8,0", colour)
                c.disc(0, -11, 1.6, CREAM)
    with c.at(452, 572):
        for side in (1, -1):
            with c.at(0, 0, side):
                for leg in ("14,2 30,4 35,14", "12,6 24,11 26,20", "14,-4 ~30,-8 30,-20"):
                    c.line(leg, 3, "#d8302c")
                c.shape(arc(30, -25, 9, 9, -60, 240), "#f2483c")
                eye(c, 7, -16, 4)
        c.oval(0, 0, 21, 13, "#f2483c")


def _octopus(c: Canvas) -> None:
    with c.at(598, 478):
        for side in (1, -1):
            with c.at(0, 0, side):
                for arm in ("20,14 ~50,44 ~76,22 62,6", "14,20 ~30,70 ~68,74 60,54", "5,22 ~2,70 ~18,98 32,88"):
                    c.line(arm, 11, "#e0508c")
                    c.line(arm, 2.5, "#ffb0cc")
        c.shape("-26,26 ~-44,-16 ~-24,-52 ~24,-52 ~44,-16 26,26 ~0,34", ("#ff86b0", "#e0508c"))
        eye(c, -13, 2, 8)
        eye(c, 13, 2, 8)
        c.line("-6,17 ~0,23 6,17", 2, INK)


def _treasure(c: Canvas) -> None:
    with c.at(238, 556, 1, -5):
        c.box(-42, -70, 84, 44, "#6b3524", 14)
        c.glow(0, -30, 70, "#ffe36eaa")
        for _ in range(36):
            c.disc(c.between(-34, 34), c.between(-40, -22), 5, mix("#ffe36e", "#f9a22a", c.between(0, 1)))
        c.box(-44, -24, 88, 46, "#9c5230", 4)
        for x in (-36, 26):
            c.box(x, -24, 10, 46, "#ffc233")
        c.box(-8, -18, 16, 18, "#ffc233", 3)
        c.disc(0, -10, 3, INK)
