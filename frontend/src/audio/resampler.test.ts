import { describe, expect, test } from "vitest";
import { Resampler } from "./resampler";

const tone = (hz: number, rate: number) => (n: number) => Math.sin((2 * Math.PI * hz * n) / rate);

/** One second, in the blocks that a worklet gets. */
function resampledTone(hz: number, rate: number) {
  const input = Float32Array.from({ length: rate }, (_, n) => tone(hz, rate)(n));
  const resampler = new Resampler(rate, 16_000);
  const output = [];
  for (let start = 0; start < rate; start += 128) output.push(...resampler.push(input.subarray(start, start + 128)));
  return output;
}

const peak = (samples: number[]) => Math.max(...samples.slice(200).map(Math.abs));

describe.each([8_000, 16_000, 44_100, 48_000, 96_000])("from %i Hz", (rate) => {
  test.each([200, 3_000])("a %i Hz tone keeps its level and its timing", (hz) => {
    const output = resampledTone(hz, rate);
    expect(output.length).toBeGreaterThan(15_900);
    expect(output.length).toBeLessThanOrEqual(16_000);
    expect(peak(output.map((sample, n) => sample - tone(hz, 16_000)(n)))).toBeLessThan(0.001);
  });
});

test.each([44_100, 48_000])("from %i Hz, what would alias is 60 dB down", (rate) => {
  for (const hz of [8_200, 11_000, 15_000, 20_000]) expect(peak(resampledTone(hz, rate))).toBeLessThan(0.001);
});
