import type { ReactNode } from "react";

/** Its children are `NavLink`s to the pages of one section. */
export function Tabs({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav className="tabs" aria-label={label}>
      {children}
    </nav>
  );
}
