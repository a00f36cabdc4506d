import { type ReactNode, useEffect } from "react";

interface PageProps {
  title: string;
  badges?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badges, lead, actions, children }: PageProps) {
  useTitle(title);
  return (
    <div className="page stack">
      <header className="page-header">
        <div className="stack">
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · PuzzleMate`;
  }, [title]);
}
