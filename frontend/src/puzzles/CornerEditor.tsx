import { type KeyboardEvent, type PointerEvent, useRef } from "react";
import { gridLines, isConvex, moveCorner, type Point, WHOLE_PICTURE } from "./corners";
import type { Grid } from "./grid";

const NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];
const ARROWS: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.002;
const SHIFT_STEP = 0.02;

interface CornerEditorProps {
  picture: string;
  corners: Point[];
  grid: Grid | null;
  onChange: (corners: Point[]) => void;
}

export function CornerEditor({ picture, corners, grid, onChange }: CornerEditorProps) {
  const image = useRef<HTMLImageElement>(null);
  const convex = isConvex(corners);
  const cuts = grid && convex ? gridLines(corners, grid) : [];

  function drag(index: number, event: PointerEvent) {
    if (!image.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = image.current.getBoundingClientRect();
    onChange(moveCorner(corners, index, [(event.clientX - left) / width, (event.clientY - top) / height]));
  }

  function nudge(index: number, [x, y]: Point, event: KeyboardEvent) {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const step = event.shiftKey ? SHIFT_STEP : STEP;
    onChange(moveCorner(corners, index, [x + arrow[0] * step, y + arrow[1] * step]));
  }

  return (
    <div className="corner-editor">
      <div>
        <img ref={image} src={picture} alt="The picture to crop" draggable={false} />
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden>
          <path className="outside" d={`M${WHOLE_PICTURE.join(" ")}Z M${corners.join(" ")}Z`} />
          <path className="cuts" d={cuts.map((line) => `M${line.join(" ")}`).join("")} />
          <polygon className={convex ? "outline" : "outline folded"} points={corners.join(" ")} />
        </svg>
        {corners.map(([x, y], index) => (
          <button
            key={index}
            type="button"
            style={{ left: `${100 * x}%`, top: `${100 * y}%` }}
            aria-label={`${NAMES[index]} corner, ${Math.round(100 * x)}% across and ${Math.round(100 * y)}% down`}
            onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
            onPointerMove={(event) => drag(index, event)}
            onKeyDown={(event) => nudge(index, [x, y], event)}
          />
        ))}
      </div>
    </div>
  );
}
