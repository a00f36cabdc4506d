/** Scheduling a sound for this very moment would lose its first samples. */
const LEAD_S = 0.03;

export interface Clip {
  /** On the audio context's clock. */
  startS: number;
  durationS: number;
}

/** Plays clips of 16-bit PCM one after another, with no gap between those that arrive in time. */
export class SoundQueue {
  private readonly playing = new Set<AudioBufferSourceNode>();
  private endS = 0;

  constructor(private readonly context: AudioContext) {}

  /** `onEnded` is not called for a clip that `clear` cuts off. */
  add(pcm: ArrayBuffer, sampleRate: number, onEnded?: () => void): Clip {
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768);
    const buffer = this.context.createBuffer(1, Math.max(1, samples.length), sampleRate);
    buffer.copyToChannel(samples, 0);
    const source = this.context.createBufferSource();
    source.buffer = buffer;
    source.connect(this.context.destination);
    source.onended = () => {
      this.playing.delete(source);
      onEnded?.();
    };
    const now = this.context.currentTime;
    const startS = this.endS > now ? this.endS : now + LEAD_S;
    source.start(startS);
    this.playing.add(source);
    this.endS = startS + buffer.duration;
    return { startS, durationS: buffer.duration };
  }

  clear() {
    for (const source of this.playing) {
      source.onended = null;
      source.stop();
    }
    this.playing.clear();
    this.endS = 0;
  }
}
