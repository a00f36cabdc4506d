import type { Grid } from "./grid";

/** Fractions of the picture's width and height. */
export type Point = [x: number, y: number];

/** Clockwise from the top left, as every list of corners is. */
export const WHOLE_PICTURE: Point[] = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];

export function moveCorner(corners: Point[], index: number, [x, y]: Point): Point[] {
  const inside = (value: number) => Math.round(Math.min(1, Math.max(0, value)) * 10_000) / 10_000;
  return corners.with(index, [inside(x), inside(y)]);
}

/** Whether the outline turns right at every corner: otherwise the crop would be folded or mirrored. */
export function isConvex(corners: Point[]) {
  return corners.every(([ax, ay], index) => {
    const [[bx, by], [cx, cy]] = [corners[(index + 1) % 4]!, corners[(index + 2) % 4]!];
    return (bx - ax) * (cy - by) - (by - ay) * (cx - bx) > 1e-4;
  });
}

/** The cuts between rows and between columns, in the perspective that the corners imply. */
export function gridLines(corners: Point[], { rows, cols }: Grid): [Point, Point][] {
  const at = perspective(corners);
  const cuts = (count: number) => Array.from({ length: count - 1 }, (_, index) => (index + 1) / count);
  return [
    ...cuts(rows).map((v): [Point, Point] => [at(0, v), at(1, v)]),
    ...cuts(cols).map((u): [Point, Point] => [at(u, 0), at(u, 1)]),
  ];
}

/** The homography from the unit square to the corners. */
function perspective(corners: Point[]) {
  const [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = corners as [Point, Point, Point, Point];
  const [skewX, skewY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const area = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (skewX * (y3 - y2) - (x3 - x2) * skewY) / area;
  const h = ((x1 - x2) * skewY - skewX * (y1 - y2)) / area;
  return (u: number, v: number): Point => {
    const mix = (a: number, b: number, d: number) =>
      (a + (b - a + g * b) * u + (d - a + h * d) * v) / (1 + g * u + h * v);
    return [mix(x0, x1, x3), mix(y0, y1, y3)];
  };
}
