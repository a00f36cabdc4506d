import type { SessionRecord } from "../api/types.gen";
import { Badge } from "../ui";
import { type Label, SESSION_STATUS } from "./labels";

export function LabelBadge({ label }: { label: Label }) {
  return (
    <Badge tone={label.tone} title={label.hint}>
      {label.text}
    </Badge>
  );
}

export function KindBadge({ kind }: Pick<SessionRecord, "kind">) {
  if (kind === "live") return null;
  return kind === "demo" ? <Badge tone="warn">Simulated</Badge> : <Badge>Replay</Badge>;
}

export function SessionBadges({ session }: { session: SessionRecord }) {
  return (
    <>
      <LabelBadge label={SESSION_STATUS[session.status]} />
      <KindBadge kind={session.kind} />
    </>
  );
}
