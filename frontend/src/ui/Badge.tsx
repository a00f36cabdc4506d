import type { ReactNode } from "react";

export type Tone = "neutral" | "good" | "warn" | "danger" | "info";

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {children}
    </span>
  );
}
