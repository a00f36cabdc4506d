import type { UseQueryResult } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Notice } from "./Notice";
import { Piece } from "./Piece";

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="placeholder loading" role="status">
      <Piece size={34} />
      {label}…
    </div>
  );
}

export function Empty({ title, actions, children }: { title: string; actions?: ReactNode; children?: ReactNode }) {
  return (
    <div className="placeholder">
      <Piece size={64} hollow />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T>, "data" | "error" | "isFetching"> & { refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** A query's loading and failed states. Data that is already there stays on show through a failed refresh. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return <Failed error={query.error} busy={query.isFetching} onRetry={() => void query.refetch()} />;
}

export function Failed({ error, busy, onRetry }: { error: Error; busy?: boolean; onRetry: () => void }) {
  const retry = (
    <Button icon={RotateCw} busy={busy} onClick={onRetry}>
      Try again
    </Button>
  );
  return (
    <Notice tone="danger" actions={retry}>
      {error.message}
    </Notice>
  );
}
