import type { ReactNode } from "react";

/** With `figures`, every column from that index on holds numbers. */
export function Table({ head, rows, figures = Infinity }: { head: string[]; rows: ReactNode[][]; figures?: number }) {
  const kind = (column: number) => (column >= figures ? "number" : undefined);
  return (
    <div className="scroll-x">
      <table>
        <thead>
          <tr>
            {head.map((name, column) => (
              <th key={column} className={kind(column)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column} className={kind(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
