import type { ReactNode } from "react";
import { Piece, useTitle } from "../ui";

/** The frame of a page without navigation. */
export function Standalone({ title, wide, children }: { title: string; wide?: boolean; children: ReactNode }) {
  useTitle(title);
  return (
    <main className={`standalone content stack ${wide ? "" : "narrow"}`}>
      <span className="brand">
        <Piece />
        PuzzleMate
      </span>
      {children}
    </main>
  );
}
