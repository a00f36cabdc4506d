interface FakeSource {
  buffer: { duration: number };
  startS: number;
  stopped: boolean;
  onended: (() => void) | null;
}

/** As much of an AudioContext as playback needs, on a clock that the test moves. */
export class FakeAudio {
  readonly sampleRate = 48_000;
  readonly sources: FakeSource[] = [];
  currentTime = 0;
  state = "running";

  get context() {
    return this as unknown as AudioContext;
  }

  createBuffer(_channels: number, length: number, sampleRate: number) {
    return { duration: length / sampleRate, copyToChannel() {} };
  }

  createBufferSource() {
    const source = {
      buffer: { duration: 0 },
      startS: NaN,
      stopped: false,
      onended: null,
      connect() {},
      start: (startS: number) => (source.startS = startS),
      stop: () => (source.stopped = true),
    };
    this.sources.push(source);
    return source;
  }

  advance(seconds: number) {
    this.currentTime += seconds;
    const endS = ({ startS, buffer }: FakeSource) => startS + buffer.duration;
    for (const source of this.sources.toSorted((a, b) => endS(a) - endS(b))) {
      if (source.stopped || endS(source) > this.currentTime) continue;
      source.stopped = true;
      source.onended?.();
    }
  }
}
