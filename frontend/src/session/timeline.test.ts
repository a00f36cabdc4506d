import { expect, test } from "vitest";
import type { Event } from "../api/types.gen";
import { aTurn } from "../testing/records";
import { mergeTurns, timeline } from "./timeline";

const at = (seconds: number) => ({ captured_s: seconds, produced_s: seconds });
const device = (seconds: number, name: string | null, battery_percent: number | null = null): Event => ({
  type: "device",
  ...at(seconds),
  name,
  battery_percent,
  temperature_c: null,
});
const lines = (events: Event[]) =>
  timeline([aTurn()], events).map((entry) => ("turn" in entry ? "turn" : entry.line.text));

test("the later state of a turn wins, whichever way it came", () => {
  const [early, late] = [aTurn({ status: "pending", playback: "pending" }), aTurn()];
  expect(mergeTurns([early], [late])).toEqual([late]);
  expect(mergeTurns([late], [early])).toEqual([late]);
});

test("an event that was both fetched and pushed shows once, in time order among the turns", () => {
  const note: Event = { type: "noted", ...at(7), kind: "note", text: "Sighed", by: "researcher", detail: {} };
  expect(lines([note, device(0, "Aria"), { ...note }])).toEqual(["Aria joined", "turn", "Note: Sighed"]);
});

test("a new battery reading is not a new device", () => {
  expect(lines([device(0, "Aria"), device(1, "Aria", 80), device(2, null), device(3, "Aria")])).toEqual([
    "Aria joined",
    "Aria: battery 80%",
    "The device left",
    "Aria joined",
    "turn",
  ]);
});
