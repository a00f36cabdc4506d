import { useParams, useSearchParams } from "react-router";
import { hasStatus } from "../api/client";
import { useCanControl } from "../api/server";
import { NeedAPuzzle } from "../demo/NeedAPuzzle";
import { NotFound } from "../shell/Problems";
import { Loaded, Page } from "../ui";
import { SessionBadges } from "./Badges";
import { sessionTitle } from "./labels";
import { LivePanel } from "./LivePanel";
import { SessionControls } from "./SessionControls";
import { ShortcutHelp } from "./ShortcutHelp";
import { type LiveSession, useLiveSession } from "./useLiveSession";

export function SessionPage() {
  const query = useLiveSession(useParams().id ?? "");
  if (hasStatus(query.error, 404)) return <NotFound what="session" />;
  return <Loaded query={query}>{(live) => <Session live={live} />}</Loaded>;
}

function Session({ live }: { live: LiveSession }) {
  const { session } = live;
  const canControl = useCanControl() && session.kind !== "replay";
  const fromDemo = useSearchParams()[0].get("from") === "demo";
  const actions = (
    <>
      <ShortcutHelp canControl={canControl} />
      {canControl && <SessionControls session={session} />}
    </>
  );
  return (
    <Page title={sessionTitle(session)} badges={<SessionBadges session={session} />} actions={actions}>
      {fromDemo && canControl && session.status !== "ended" && <NeedAPuzzle session={session} />}
      <LivePanel live={live} />
    </Page>
  );
}
