import { SAMPLE_RATE } from "../api/types.gen";
import { audioContext } from "../audio/output";
import { ChunkClock, deviceClockS } from "./clock";
import type { MicrophoneChunk } from "./microphone.worklet";
import workletUrl from "./microphone.worklet?worker&url";

export type OnAudio = (pcm: ArrayBuffer, capturedS: number, dbfs: number) => void;

let loaded = false;

export async function loadMicrophoneWorklet() {
  if (!loaded) await audioContext().audioWorklet.addModule(workletUrl);
  loaded = true;
}

/** Needs `loadMicrophoneWorklet` first. Returns the function that stops it. */
export function recordSound(stream: MediaStream, onAudio: OnAudio) {
  const context = audioContext();
  const clock = new ChunkClock();
  const source = context.createMediaStreamSource(stream);
  const node = new AudioWorkletNode(context, "microphone", { channelCount: 1, channelCountMode: "explicit" });
  node.port.onmessage = ({ data: { pcm, contextS, dbfs } }: MessageEvent<MicrophoneChunk>) => {
    const measuredS = deviceClockS() - (context.currentTime - contextS);
    onAudio(pcm, clock.stamp(measuredS, pcm.byteLength / 2 / SAMPLE_RATE), dbfs);
  };
  // Its output is silence; Safari runs only nodes that lead to the speaker.
  source.connect(node).connect(context.destination);
  return () => {
    node.port.onmessage = null;
    node.port.postMessage("stop");
    source.disconnect();
    node.disconnect();
  };
}
