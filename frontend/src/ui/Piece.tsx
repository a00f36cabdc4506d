import type { Tone } from "./Badge";

const OUTLINE =
  "M8 12h9.5c-2.6-3.4-.9-8 3.5-8s6.1 4.6 3.5 8H34a2 2 0 0 1 2 2v9.5c3.4-2.6 8-.9 8 3.5s-4.6 6.1-8 3.5V40a2 2 0 0 1-2 2h-9.5c2.6-3.4.9-8-3.5-8s-6.1 4.6-3.5 8H8a2 2 0 0 1-2-2V14a2 2 0 0 1 2-2z";

/** The product's mark. `hollow` draws it as the gap that a piece leaves. */
export function Piece({ size = 28, hollow = false }: { size?: number; hollow?: boolean }) {
  return (
    <svg className={hollow ? "piece hollow" : "piece"} width={size} height={size} viewBox="2 0 46 46" aria-hidden>
      <path d={OUTLINE} />
    </svg>
  );
}

export function Orb({ tone, active }: { tone: Tone; active: boolean }) {
  return (
    <div className={`orb tone-${tone} ${active ? "active" : ""}`}>
      <Piece />
    </div>
  );
}
