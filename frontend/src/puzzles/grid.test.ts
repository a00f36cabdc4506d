import { expect, test } from "vitest";
import { readGrid } from "./grid";

test("a grid is two whole numbers, or nothing", () => {
  expect(readGrid({ rows: " 6", cols: "8 " })).toEqual({ grid: { rows: 6, cols: 8 } });
  expect(readGrid({ rows: "", cols: " " })).toEqual({ grid: null });
});

test.each([
  ["6", ""],
  ["2.5", "4"],
  ["-2", "-3"],
  ["1", "1"],
  ["50", "50"],
])("%j by %j is refused", (rows, cols) => {
  expect(readGrid({ rows, cols }).problem).toBeDefined();
});
