/** Of the sinc, on each side. With a Blackman window, what would alias into speech is over 60 dB down. */
const ZERO_CROSSINGS = 24;
/** The cut-off, as a share of the lower Nyquist frequency. */
const PASSBAND = 0.9;

const gcd = (a: number, b: number): number => (b ? gcd(b, a % b) : a);

/** A streaming polyphase resampler. Output sample n is at exactly n / `toHz` seconds of the input. */
export class Resampler {
  private readonly phases: Float32Array[];
  private readonly step: number;
  private pending: Float32Array;
  /** Of the next output within `pending`, in input samples times the number of phases. */
  private position = 0;

  constructor(fromHz: number, toHz: number) {
    const common = gcd(fromHz, toHz);
    const count = toHz / common;
    const cutoff = PASSBAND * Math.min(1, toHz / fromHz);
    const reach = Math.ceil(ZERO_CROSSINGS / cutoff);
    this.step = fromHz / common;
    this.phases = Array.from({ length: count }, (_, phase) => lowPass(cutoff, reach, phase / count));
    this.pending = new Float32Array(reach);
  }

  push(input: Float32Array): number[] {
    const samples = new Float32Array(this.pending.length + input.length);
    samples.set(this.pending);
    samples.set(input, this.pending.length);
    const count = this.phases.length;
    const output = [];
    for (; ; this.position += this.step) {
      const first = Math.floor(this.position / count);
      const taps = this.phases[this.position % count]!;
      if (first + taps.length > samples.length) break;
      let sum = 0;
      for (let index = 0; index < taps.length; index++) sum += taps[index]! * samples[first + index]!;
      output.push(sum);
    }
    this.pending = samples.subarray(Math.floor(this.position / count));
    this.position %= count;
    return output;
  }
}

function lowPass(cutoff: number, reach: number, offset: number) {
  const taps = Float32Array.from({ length: 2 * reach + 1 }, (_, index) => {
    const distance = index - reach - offset;
    const angle = (Math.PI * distance) / (reach + 1);
    const blackman = 0.42 + 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle);
    return blackman * (distance ? Math.sin(Math.PI * cutoff * distance) / (Math.PI * cutoff * distance) : 1);
  });
  const gain = taps.reduce((sum, tap) => sum + tap);
  return taps.map((tap) => tap / gain);
}
