import { expect, test } from "vitest";
import { offsetInSound } from "./playback";
import { ticksUpTo } from "./Plot";

test("an axis has round ticks from zero that cover the data", () => {
  expect(ticksUpTo(100)).toEqual([0, 20, 40, 60, 80, 100]);
  expect(ticksUpTo(0.27)).toEqual([0, 0.1, 0.2, 0.3]);
  expect(ticksUpTo(0)).toEqual([0, 0.1]);
});

test("a pause in the session takes no room in its sound", () => {
  const sound = [
    { start_s: 10, duration_s: 5 },
    { start_s: 60, duration_s: 5 },
  ];
  expect([12, 30, 61, 70].map((atS) => offsetInSound(sound, atS))).toEqual([2, null, 6, null]);
});
