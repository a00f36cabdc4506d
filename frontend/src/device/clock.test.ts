import { expect, test } from "vitest";
import { ChunkClock } from "./clock";

test("jitter is smoothed away, and a real gap is kept", () => {
  const clock = new ChunkClock();
  expect([10, 10.53, 10.94, 14, 14.52].map((measuredS) => clock.stamp(measuredS, 0.5))).toEqual([
    10, 10.5, 11, 14, 14.5,
  ]);
});
