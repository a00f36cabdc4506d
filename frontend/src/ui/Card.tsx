import type { ReactNode } from "react";

interface CardProps {
  title?: string;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, actions, className = "", children }: CardProps) {
  return (
    <section className={`card ${className}`} aria-label={title}>
      {(title ?? actions) && (
        <header className="row spread">
          {title && <h2>{title}</h2>}
          {actions && <div className="row">{actions}</div>}
        </header>
      )}
      {children}
    </section>
  );
}
