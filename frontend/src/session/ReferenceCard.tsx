import { useState } from "react";
import { pictureUrl } from "../api/puzzles";
import type { SessionRecord } from "../api/types.gen";
import { describeGrid } from "../puzzles/grid";
import { Dialog } from "../ui";

export function ReferenceCard({ session: { puzzle_id: id, puzzle_name: name, grid } }: { session: SessionRecord }) {
  const [rows = null, cols = null] = grid?.split("x").map(Number) ?? [];
  const [enlarged, setEnlarged] = useState(false);
  return (
    <section className="card reference" aria-label="Reference picture">
      <button type="button" aria-label="Enlarge the reference picture" onClick={() => setEnlarged(true)}>
        <img src={pictureUrl(id, 640)} alt="" />
      </button>
      <div className="stack tight">
        <h2>Reference</h2>
        <p>
          {name}
          <br />
          <span className="small muted">{describeGrid({ rows, cols })}</span>
        </p>
      </div>
      {enlarged && (
        <Dialog wide title={name} onClose={() => setEnlarged(false)}>
          <div className="frame-viewer">
            <img src={pictureUrl(id)} alt={`The finished puzzle: ${name}`} />
          </div>
        </Dialog>
      )}
    </section>
  );
}
