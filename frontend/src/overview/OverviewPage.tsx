import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Play, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { pictureUrl } from "../api/puzzles";
import { useCanControl } from "../api/server";
import { allSessionsQuery, openSessionsQuery } from "../api/sessions";
import type { SessionRecord } from "../api/types.gen";
import { KindBadge, SessionBadges } from "../session/Badges";
import { describeAssistant, describeEnd, sessionLength, sessionTitle } from "../session/labels";
import {
  Button,
  ButtonLink,
  Card,
  Empty,
  formatClock,
  formatDateTime,
  Loaded,
  Page,
  plural,
  useShortcuts,
} from "../ui";
import { NewSessionDialog } from "./NewSessionDialog";
import "./overview.css";

export function OverviewPage() {
  const canControl = useCanControl();
  const open = useQuery(openSessionsQuery);
  const [creating, setCreating] = useState(false);
  const create = () => setCreating(true);
  useShortcuts({ n: canControl && create });

  const newSession = canControl && (
    <Button variant="primary" icon={Plus} shortcut="N" onClick={create}>
      New session
    </Button>
  );
  return (
    <Page
      title="Sessions"
      lead="One wearer, one puzzle, and everything that was asked and answered."
      actions={newSession}
    >
      <Loaded query={open}>
        {(sessions) => (
          <>
            {sessions.length ? <OpenSessions sessions={sessions} /> : <NoneOpen canControl={canControl} />}
            <PastSessions openIds={sessions.map(({ id }) => id).join()} />
          </>
        )}
      </Loaded>
      {creating && <NewSessionDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

function NoneOpen({ canControl }: { canControl: boolean }) {
  const demo = (
    <ButtonLink to="/demo" icon={Play}>
      Watch the demo
    </ButtonLink>
  );
  return (
    <Card>
      <Empty title="No session is open" actions={canControl && demo}>
        {canControl
          ? "Make a new session and connect glasses, a phone or this computer. With no puzzle at hand, watch a simulated wearer solve one."
          : "A session appears here as soon as a researcher makes one."}
      </Empty>
    </Card>
  );
}

function OpenSessions({ sessions }: { sessions: SessionRecord[] }) {
  return (
    <ul className="tiles open-sessions plain-list" aria-label="Open sessions">
      {sessions.map((session) => (
        <li key={session.id}>
          <Link className="card open-session" to={`/sessions/${session.id}`}>
            <img src={pictureUrl(session.puzzle_id, 320)} alt="" />
            <div className="stack tight">
              <div className="row">
                <SessionBadges session={session} />
              </div>
              <h2>{sessionTitle(session)}</h2>
              <p className="small muted">
                {describeAssistant(session)} · {plural(session.turn_count, "turn")}
                <br />
                {formatDateTime(session.created_at)}
              </p>
            </div>
          </Link>
        </li>
      ))}
    </ul>
  );
}

/** Fetched again whenever `openIds` changes, which is when a session has ended. */
function PastSessions({ openIds }: { openIds: string }) {
  const all = useInfiniteQuery(allSessionsQuery);
  const { refetch } = all;
  useEffect(() => void refetch({ cancelRefetch: false }), [openIds, refetch]);
  return (
    <Card title="Past sessions">
      <Loaded query={all}>
        {({ pages }) => {
          const ended = pages.flat().filter(({ status }) => status === "ended");
          // Pages overlap when a session is made between two fetches.
          const once = [...new Map(ended.map((session) => [session.id, session])).values()];
          return once.length ? <SessionTable sessions={once} /> : <p className="muted">None has ended yet.</p>;
        }}
      </Loaded>
      {all.hasNextPage && (
        <Button busy={all.isFetchingNextPage} onClick={() => void all.fetchNextPage()}>
          Show older sessions
        </Button>
      )}
    </Card>
  );
}

function SessionTable({ sessions }: { sessions: SessionRecord[] }) {
  return (
    <div className="scroll-x">
      <table className="session-table">
        <thead>
          <tr>
            <th>Session</th>
            <th>Began</th>
            <th className="wide-only">Assistant</th>
            <th className="number">Turns</th>
            <th className="number wide-only">Length</th>
            <th className="wide-only">Ending</th>
          </tr>
        </thead>
        <tbody>
          {sessions.map((session) => (
            <tr key={session.id}>
              <td>
                <div className="row">
                  <img className="wide-only" src={pictureUrl(session.puzzle_id, 320)} alt="" loading="lazy" />
                  <Link to={`/sessions/${session.id}`}>{sessionTitle(session)}</Link>
                  <KindBadge kind={session.kind} />
                </div>
              </td>
              <td className="muted">{formatDateTime(session.created_at)}</td>
              <td className="wide-only">{describeAssistant(session)}</td>
              <td className="number">{session.turn_count}</td>
              <td className="number wide-only">{formatClock(sessionLength(session) ?? 0)}</td>
              <td className="muted wide-only">{describeEnd(session.end_reason)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
