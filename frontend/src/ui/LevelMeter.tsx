const FLOOR_DBFS = -60;

/** `dbfs` is null while there is no sound to measure. */
export function LevelMeter({ dbfs }: { dbfs: number | null }) {
  const level = Math.round(Math.min(0, Math.max(FLOOR_DBFS, dbfs ?? FLOOR_DBFS)));
  return (
    <div
      className="level-meter"
      role="meter"
      aria-label="Microphone level"
      aria-valuemin={FLOOR_DBFS}
      aria-valuemax={0}
      aria-valuenow={level}
      aria-valuetext={dbfs === null ? "no sound" : `${level} dBFS`}
    >
      <div style={{ scale: `${1 - level / FLOOR_DBFS} 1` }} />
    </div>
  );
}
