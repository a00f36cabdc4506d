import { useSyncExternalStore } from "react";

let shared: AudioContext | undefined;

/** One for the page, so that a single click unlocks every sound. */
export function audioContext() {
  return (shared ??= new AudioContext());
}

/** Browsers allow it only during or after a click, a tap or a key press. */
export function unlockAudio() {
  void audioContext().resume();
}

function subscribe(listener: () => void) {
  audioContext().addEventListener("statechange", listener);
  return () => audioContext().removeEventListener("statechange", listener);
}

export function useAudioBlocked() {
  return useSyncExternalStore(subscribe, () => audioContext().state !== "running");
}

/** Notes that ring out one after another. Skipped if `mayWait` is false and sound is blocked, rather than late. */
function ring(frequenciesHz: number[], stepS: number, type: OscillatorType, mayWait: boolean) {
  const context = audioContext();
  if (context.state !== "running" && !mayWait) return;
  frequenciesHz.forEach((frequency, index) => {
    const start = context.currentTime + 0.05 + index * stepS;
    const end = start + 3 * stepS;
    const tone = new OscillatorNode(context, { type, frequency });
    const volume = new GainNode(context, { gain: 0 });
    volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.3, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(end);
  });
}

export const playChime = () => ring([523, 659, 784], 0.2, "sine", true);
export const playAlarm = () => ring([988, 740, 988, 740], 0.16, "square", false);
