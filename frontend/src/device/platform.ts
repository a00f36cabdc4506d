// What only some browsers offer. Each of these does nothing where it is missing.

interface Battery extends EventTarget {
  level: number;
}

interface Extras {
  getBattery?: () => Promise<Battery>;
  audioSession?: { type: string };
}

export function deviceName(agent = navigator.userAgent) {
  const system = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"].find((name) => agent.includes(name));
  return system ? `Browser on ${system}` : "Browser";
}

/** Without this, an iPhone's silent switch mutes the page. */
export function declareVoiceCall() {
  const { audioSession } = navigator as Extras;
  if (audioSession) audioSession.type = "play-and-record";
}

export async function watchBattery(onLevel: (percent: number) => void, signal: AbortSignal) {
  const battery = await (navigator as Extras).getBattery?.().catch(() => undefined);
  if (!battery || signal.aborted) return;
  const tell = () => onLevel(Math.round(battery.level * 100));
  battery.addEventListener("levelchange", tell, { signal });
  tell();
}

/** A phone that locks stops its camera. Hiding the page ends a wake lock, so each return takes a new one. */
export function keepAwake(signal: AbortSignal) {
  if (!("wakeLock" in navigator)) return;
  async function take() {
    const lock = await navigator.wakeLock.request().catch(() => undefined);
    if (signal.aborted) await lock?.release();
    else signal.addEventListener("abort", () => void lock?.release());
  }
  document.addEventListener("visibilitychange", () => document.hidden || void take(), { signal });
  void take();
}
