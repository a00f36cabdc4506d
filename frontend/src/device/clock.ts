/** The audio clock is read in coarse steps; a difference beyond this is sound that was really lost. */
const JITTER_S = 0.2;

export const deviceClockS = () => performance.now() / 1000;

/** Stamps chunks end to end, so that jitter in their timing is not taken for gaps in the sound. */
export class ChunkClock {
  private nextS = -Infinity;

  stamp(measuredS: number, durationS: number) {
    const startS = Math.abs(measuredS - this.nextS) > JITTER_S ? Math.max(0, measuredS) : this.nextS;
    this.nextS = startS + durationS;
    return startS;
  }
}
