import { MAX_PIECES, type PuzzleRecord } from "../api/types.gen";

export interface Grid {
  rows: number;
  cols: number;
}

/** The two fields of a form, as typed. */
export interface GridText {
  rows: string;
  cols: string;
}

export function readGrid(text: GridText): { grid: Grid | null; problem?: string } {
  const [rows, cols] = [text.rows.trim(), text.cols.trim()];
  if (!rows && !cols) return { grid: null };
  if (!/^\d+$/.test(rows) || !/^\d+$/.test(cols)) {
    return { grid: null, problem: "Give rows and columns as whole numbers, or leave both empty." };
  }
  const grid = { rows: Number(rows), cols: Number(cols) };
  const pieces = grid.rows * grid.cols;
  if (pieces >= 2 && pieces <= MAX_PIECES) return { grid };
  return { grid: null, problem: `A puzzle has 2 to ${MAX_PIECES.toLocaleString()} pieces.` };
}

/** As the server writes it: "6x8". */
export function formatGrid(grid: Grid | null) {
  return grid && `${grid.rows}x${grid.cols}`;
}

export function splitGrid(grid: string | null): GridText {
  const [rows = "", cols = ""] = grid?.split("x") ?? [];
  return { rows, cols };
}

export function describeGrid({ rows, cols }: Pick<PuzzleRecord, "rows" | "cols">) {
  return rows && cols ? `${rows} × ${cols} · ${(rows * cols).toLocaleString()} pieces` : "Grid unknown";
}
