import type { SoundStretch } from "../api/types.gen";

/** Where a moment of the session is in its recorded sound, which leaves out pauses. Null where nothing was recorded. */
export function offsetInSound(stretches: SoundStretch[], atS: number) {
  let offsetS = 0;
  for (const { start_s, duration_s } of stretches) {
    if (atS < start_s - 0.1) return null;
    if (atS < start_s + duration_s) return offsetS + Math.max(0, atS - start_s);
    offsetS += duration_s;
  }
  return null;
}
