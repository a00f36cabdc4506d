import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Camera, MessageCircle } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { puzzlesQuery } from "../api/puzzles";
import { allSessionsQuery, openSessionsQuery, sessionQuery } from "../api/sessions";
import type { SessionRecord } from "../api/types.gen";
import { Button, Card, Field, formatDateTime, usePreference } from "../ui";
import type { PhotoSource } from "./api";

interface SourceProps {
  busy: boolean;
  onPick: (source: PhotoSource) => void;
}

export function PhotoSources(props: SourceProps) {
  return (
    <div className="bench-sources">
      <Upload {...props} />
      <Live {...props} />
      <FromTurn {...props} />
    </div>
  );
}

const describe = (session: SessionRecord) =>
  `${session.name || session.puzzle_name}, ${formatDateTime(session.created_at)}`;

function Upload({ busy, onPick }: SourceProps) {
  const puzzles = useQuery(puzzlesQuery).data?.filter((puzzle) => puzzle.rows) ?? [];
  const [wanted, setWanted] = usePreference("bench.puzzle", "");
  const puzzle = puzzles.find(({ id }) => id === wanted) ?? puzzles[0];
  return (
    <Card title="Upload">
      <Field label="Puzzle">
        <select value={puzzle?.id} onChange={(event) => setWanted(event.target.value)}>
          {puzzles.map(({ id, name, rows, cols }) => (
            <option key={id} value={id}>
              {name} ({rows}x{cols})
            </option>
          ))}
        </select>
      </Field>
      <Field label="Photo">
        <input
          type="file"
          accept="image/*,.heic"
          disabled={busy || !puzzle}
          onChange={({ target }) => {
            const photo = target.files?.[0];
            if (photo && puzzle) onPick({ photo, puzzle_id: puzzle.id });
            target.value = "";
          }}
        />
      </Field>
    </Card>
  );
}

function Live({ busy, onPick }: SourceProps) {
  const running = useQuery(openSessionsQuery).data?.filter((session) => session.status === "running") ?? [];
  return (
    <Card title="Live camera">
      {!running.length && (
        <p className="muted">Start a session and connect its glasses or GoPro. It then appears here.</p>
      )}
      {running.map((session) => (
        <Button key={session.id} icon={Camera} disabled={busy} onClick={() => onPick({ session_id: session.id })}>
          Grab from {session.name || session.puzzle_name}
        </Button>
      ))}
    </Card>
  );
}

function FromTurn({ busy, onPick }: SourceProps) {
  const pages = useInfiniteQuery(allSessionsQuery);
  const [parameters] = useSearchParams();
  const [sessionId, setSessionId] = useState(parameters.get("session") ?? "");
  const [wanted, setWanted] = useState(parameters.get("turn") ?? "");
  const detail = useQuery({ ...sessionQuery(sessionId), enabled: Boolean(sessionId) }).data;
  const sessions = pages.data?.pages.flat().filter((session) => session.turn_count) ?? [];
  if (detail && !sessions.some(({ id }) => id === sessionId)) sessions.push(detail.session);
  const turns = detail?.turns.filter((turn) => turn.frame_times_s.length) ?? [];
  const turn = turns.find(({ id }) => id === wanted) ?? turns[0];
  return (
    <Card title="A session's turn">
      <Field label="Session">
        <select value={sessionId} onChange={(event) => setSessionId(event.target.value)}>
          <option value="">{sessions.length ? "Choose one" : "None has a turn yet"}</option>
          {sessions.map((session) => (
            <option key={session.id} value={session.id}>
              {describe(session)}
            </option>
          ))}
        </select>
      </Field>
      {pages.hasNextPage && (
        <Button variant="quiet" onClick={() => void pages.fetchNextPage()}>
          List older sessions
        </Button>
      )}
      {turn && (
        <>
          <Field label="Turn">
            <select value={turn.id} onChange={(event) => setWanted(event.target.value)}>
              {turns.map(({ id, number, query }) => (
                <option key={id} value={id}>
                  {number}. {query}
                </option>
              ))}
            </select>
          </Field>
          <Button icon={MessageCircle} disabled={busy} onClick={() => onPick({ turn_id: turn.id })}>
            Use its frame
          </Button>
        </>
      )}
    </Card>
  );
}
