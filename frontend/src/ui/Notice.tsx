import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";

const ICONS = { neutral: Info, info: Info, good: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, actions, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

/** Shows nothing while there is no error, so a mutation's `error` can be passed as it is. */
export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="danger">{error.message}</Notice>;
}
