"""A fox by a lake in autumn."""

from puzzlemate.simulator.pictures.canvas import Canvas, arc, mix
from puzzlemate.simulator.pictures.motifs import CREAM, INK, bird, cloud, flower, frond, house, mountain, pine, tree

_LEAVES = ("#e0402c", "#f9802a", "#ffc233", "#b82c3c")


def paint(c: Canvas) -> None:
    _valley(c)
    _camp(c)
    _near_trees(c)
    _owl(c)
    _fox(c)
    _undergrowth(c)


def _valley(c: Canvas) -> None:
    c.box(0, 0, 800, 320, ("#58b8c8", "#bfe6d4", "#ffe6ae", "#ffc88a"))
    c.disc(452, 112, 66, "#fff6cf66")
    c.disc(452, 112, 44, "#fff3b8")
    cloud(c, 352, 66, 0.8, "#ffffff", "#d8ecec")
    cloud(c, 560, 138, -0.7, "#ffffff", "#ffe0c0")
    for x, y in ((452, 34), (478, 22), (480, 48), (508, 60), (530, 36)):
        bird(c, x, y, 0.9, "#3c3a6b", 10)
    mountain(c, 560, 300, -1.1, ("#9a7cb8", "#e0a8b0"), CREAM)
    mountain(c, 330, 304, 1.5, ("#5f68a8", "#b890b8"), "#ffffff")
    c.shape("0,262 ~160,250 ~380,316 ~600,280 800,250 800,600 0,600", ("#c9b84a", "#6f9c3c", "#2f6b45"))
    _far_trees(c)
    lake = "~250,340 ~460,322 ~660,346 ~620,410 ~680,470 ~560,520 590,600 420,600 ~470,500 ~380,430 ~270,400"
    with c.inside(lake, ("#bfe9e4", "#3fa8c8", "#1f68a0")):
        for _ in range(70):
            c.box(c.between(260, 660), c.between(335, 600), c.between(10, 34), 2.2, "#ffffff77", 1)
    with c.at(464, 382):
        c.box(-8, -24, 15, 22, "#ffd23c", 5)
        c.disc(0, -30, 6.5, "#c98a5c")
        c.shape("-11,-33 0,-42 11,-33", "#28527a")
        c.shape("-52,-14 ~0,0 52,-14 ~48,10 30,10 -30,10 ~-48,10", "#d8302c")
        c.line("-4,-22 22,18", 2.6, "#5a3428")
    for x, y, scale in ((572, 452, 1.1), (530, 470, 0.6)):
        with c.at(x, y, scale):
            c.shape("-24,-10 ~-6,-6 10,-8 ~26,10 ~-16,14", "#f2e0c0")
            c.oval(-4, -1, 12, 5, "#8a5538")
            c.shape("18,-18 30,-14 18,-12", "#ffb52e")
            c.disc(13, -15, 8, "#178f5c")
    for x, y in ((494, 556), (540, 580)):
        c.shape(arc(x, y, 20, 8, 20, 340), "#6cc45a")
        c.shape(
            f"{x - 11},{y - 12} {x - 4},{y - 8} {x},{y - 17} {x + 4},{y - 8} {x + 11},{y - 12} ~{x},{y + 8}", "#ffb0d0"
        )


def _far_trees(c: Canvas) -> None:
    for i in range(26):
        x = i * 32 + c.between(-8, 8)
        y = 326 - abs(x - 420) * 0.09 + c.between(-4, 6)
        if i % 3:
            tree(c, x, y, c.between(0.55, 0.8) + abs(x - 420) / 900, _LEAVES[i * 7 % 4])
        else:
            pine(c, x, y, c.between(0.7, 0.9) + abs(x - 420) / 700, "#1f7462")


def _camp(c: Canvas) -> None:
    for step in range(4):
        c.disc(200 + step**2 * 3, 280 - step * 15, 5 + step * 2.4, "#ffffffaa")
    house(c, 136, 366, 84, 1, "#a85a34", "#2a5560", "#ffcf5a")
    with c.at(690, 392):
        c.shape("-8,-62 44,-54 72,0 30,4", "#1f6fb8")
        c.shape("-50,4 -8,-62 32,4", "#4fa8e8")
        c.shape("-22,4 -8,-40 8,4", INK)
    with c.at(700, 448):
        c.glow(0, -10, 44, "#ffd23c99")
        c.line("-17,5 17,-1", 6, "#5a3428")
        c.line("-17,-1 17,5", 6, "#7a4a28")
        c.shape("0,0 ~-22,-6 -8,-28 -4,-20 3,-42 ~24,-6", ("#ffe36e", "#f2502c"))


def _leaf(c: Canvas, x: float, y: float, scale: float, colour: str) -> None:
    with c.at(x, y, scale, c.between(0, 360)):
        c.shape("0,-13 ~12,-2 0,12 ~-12,-2", colour)
        c.line("0,-7 0,15", 0.9, mix(colour, INK, 0.35))


def _near_trees(c: Canvas) -> None:
    c.shape("-4,540 ~26,480 ~22,200 14,0 70,0 ~62,200 ~66,470 100,540", ("#7a4a30", "#4f2c24"))
    c.line("56,206 ~120,186 206,196", 11, "#6b3f2c")
    c.line("56,110 ~130,60 230,44", 10, "#7a4a30")
    c.oval(44, 330, 12, 22, "#2e1a1c")
    with c.inside("752,560 ~760,300 750,0 788,0 ~794,300 796,560", "#f7f0e0"):
        for y in range(10, 560, 27):
            c.box(c.between(738, 784), y, c.between(14, 24), 4.5, "#3a3040", 2)
    c.line("758,196 ~700,170 640,178", 6, "#8a6a5c")
    for _ in range(170):
        x = c.between(-10, 290)
        _leaf(c, x, c.between(-10, 110 - x * 0.25), c.between(0.9, 1.4), _LEAVES[int(c.between(0, 2)) * 3 % 4])
    for _ in range(150):
        x = c.between(580, 810)
        _leaf(c, x, c.between(-10, (x - 520) * 0.45), c.between(0.8, 1.2), mix("#ffd83c", "#f08a1f", c.between(0, 1)))
    for i, (x, y) in enumerate(((244, 130), (274, 172), (612, 208), (96, 250), (392, 150), (104, 410), (722, 228))):
        _leaf(c, x, y, 1.1, _LEAVES[i % 4])
    with c.at(668, 158):
        c.shape("10,2 36,-2 32,8 8,12", "#1f4f9c")
        c.shape("-16,-8 ~-14,-24 ~4,-20 6,-8 ~24,4 ~6,20 ~-18,12", "#2f7fe0")
        c.oval(-7, 5, 8, 9, "#ffab5a")
        c.shape("-15,-14 -24,-10 -15,-8", INK)
        c.disc(-9, -13, 1.7, INK)


def _owl(c: Canvas) -> None:
    with c.at(146, 154):
        c.shape("-24,-42 -10,-33 10,-33 24,-42 ~36,10 ~16,38 ~-16,38 ~-36,10", "#7a5a8c")
        c.oval(0, 14, 16, 20, "#f2dcc0")
        for x, y in ((-7, 8), (7, 8), (0, 17), (-7, 25), (7, 25)):
            c.line(arc(x, y, 3.4, 3, 0, 180), 1.2, "#a8785a")
        for x in (-11, 11):
            for radius, colour in ((12, CREAM), (7.5, "#ffb52e"), (4.4, INK)):
                c.disc(x, -16, radius, colour)
        c.shape("-4,-10 4,-10 0,0", "#f9702a")


def _fox(c: Canvas) -> None:
    with c.at(272, 500, 1.1):
        c.oval(-10, 62, 84, 9, "#1a3a3055")
        with c.inside("-14,60 ~-96,72 ~-122,10 -92,-44 ~-78,0 ~-50,22 -14,26", "#e8601f"):
            c.shape("-130,-50 -70,-50 -72,-6 -86,-12 -92,4 -102,-8 -120,4", CREAM)
        with c.inside("-4,-46 ~-44,0 ~-50,62 -20,62 40,62 ~48,0 34,-46", "#f9782a"):
            c.shape("0,-34 ~0,4 20,26 ~44,0 42,-34", CREAM)
        for x in (6, 26):
            c.box(x, 30, 10, 33, "#4a2430", 5)
        with c.at(18, -56, 1, 6):
            for side in (1, -1):
                with c.at(0, 0, side):
                    c.shape("8,-20 ~18,-44 32,-50 ~38,-28 30,-8", "#e8601f")
                    c.shape("17,-21 29,-40 29,-16", "#4a2430")
            with c.inside("-44,6 ~-30,-28 ~30,-28 44,6 ~22,24 0,32 ~-22,24", "#f9782a"):
                for side in (1, -1):
                    with c.at(0, 0, side):
                        c.shape("46,3 ~14,-4 3,26 0,36 46,30", CREAM)
                        c.oval(15, -2, 3, 3.8, INK)
            c.oval(0, 27, 5.5, 4.4, INK)


def _undergrowth(c: Canvas) -> None:
    for x, scale, turn, colour in ((14, 1.5, 14, "#8cc44a"), (400, 1.2, -14, "#a8d05a"), (788, -1.6, -16, "#58b06a")):
        frond(c, x, 606, scale, turn, colour)
    for x, y, scale, colour in ((78, 590, 1.4, "#e0302c"), (128, 596, 0.85, "#e0302c"), (738, 592, 0.9, "#a862d0")):
        with c.at(x, y, scale):
            c.shape("-9,0 -6,-30 6,-30 9,0 ~0,5", CREAM)
            with c.inside("-30,-24 ~-26,-56 ~26,-56 30,-24 ~0,-18", colour):
                for dx, dy, radius in ((-17, -32, 4), (-3, -44, 5), (14, -34, 4.6), (0, -28, 2.6)):
                    c.disc(dx, dy, radius, CREAM)
    with c.at(660, 566):
        c.shape("-20,-14 -46,6 ~-30,14 0,14", "#f2d0a0")
        spines = arc(6, 12, 34, 36, 180, 360)
        spines[1::2] = (spines[1::2] - (6, 12)) * 1.25 + (6, 12)
        c.shape(spines, ("#8a5a3c", "#4f2c24"))
        c.disc(-46, 5, 3.2, INK)
        c.disc(-32, 1, 1.8, INK)
        c.disc(10, -32, 10, "#e0302c")
    for x, y, colour in ((364, 462, "#ffffff"), (392, 488, "#b89af0"), (352, 566, "#7ab8ff"), (128, 452, "#ffffff")):
        flower(c, x, y, 0.85, colour)
    for i in range(12):
        _leaf(c, c.between(160, 340), c.between(578, 598), 0.8, _LEAVES[i % 4])
