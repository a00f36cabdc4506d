import { expect, test } from "vitest";
import { gridLines, isConvex, moveCorner, type Point, WHOLE_PICTURE } from "./corners";

test("a corner stays inside the picture", () => {
  expect(moveCorner(WHOLE_PICTURE, 1, [1.4, -0.2])[1]).toEqual([1, 0]);
});

test("a folded or mirrored outline is caught", () => {
  expect(isConvex(WHOLE_PICTURE)).toBe(true);
  expect(isConvex(moveCorner(WHOLE_PICTURE, 0, [0.8, 0.8]))).toBe(false);
  expect(isConvex(WHOLE_PICTURE.toReversed())).toBe(false);
});

test("in perspective, the middle cut passes where the diagonals cross", () => {
  const tilted: Point[] = [
    [0.25, 0],
    [0.75, 0],
    [1, 1],
    [0, 1],
  ];
  const [across] = gridLines(tilted, { rows: 2, cols: 1 });
  expect(across?.flat()).toEqual([1 / 6, 1 / 3, 5 / 6, 1 / 3].map((value): unknown => expect.closeTo(value)));
});
