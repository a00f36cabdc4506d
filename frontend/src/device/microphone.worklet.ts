import { SAMPLE_RATE } from "../api/types.gen";
import { Resampler } from "../audio/resampler";

// The worklet's globals, which TypeScript's libraries lack.
declare const sampleRate: number;
declare const currentTime: number;
declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: new () => object): void;

/** 64 ms, which is two windows of the server's voice detector. */
const CHUNK_SAMPLES = 1024;

export interface MicrophoneChunk {
  pcm: ArrayBuffer;
  /** Of the first sample, on the audio context's clock. */
  contextS: number;
  dbfs: number;
}

class MicrophoneProcessor extends AudioWorkletProcessor {
  private readonly resampler = new Resampler(Math.round(sampleRate), SAMPLE_RATE);
  private readonly samples: number[] = [];
  private open = true;

  constructor() {
    super();
    this.port.onmessage = () => (this.open = false);
  }

  process(inputs: Float32Array[][]) {
    const mono = inputs[0]?.[0];
    if (mono) this.samples.push(...this.resampler.push(mono));
    if (this.samples.length >= CHUNK_SAMPLES) this.post(this.samples.splice(0, CHUNK_SAMPLES));
    return this.open;
  }

  private post(samples: number[]) {
    const pcm = Int16Array.from(samples, (sample) => Math.round(Math.max(-1, Math.min(1, sample)) * 32767)).buffer;
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    const contextS = currentTime - samples.length / SAMPLE_RATE;
    this.port.postMessage({ pcm, contextS, dbfs: 10 * Math.log10(power + 1e-10) } satisfies MicrophoneChunk, [pcm]);
  }
}

registerProcessor("microphone", MicrophoneProcessor);
