import type { Turn } from "../api/types.gen";
import { Card, Facts, formatClock, formatDateTime, formatDuration } from "../ui";
import { describeAssistant, describeEnd, sessionLength } from "./labels";
import type { LiveSession } from "./useLiveSession";

export function Summary({ live: { session, turns } }: { live: LiveSession }) {
  const wait = medianWait(turns);
  return (
    <Card title="Summary">
      <Facts
        rows={{
          Ending: describeEnd(session.end_reason),
          Began: formatDateTime(session.created_at),
          Length: formatClock(sessionLength(session) ?? 0),
          Turns: turns.length,
          "Median wait": wait !== null && `${formatDuration(wait)} from the query's close to the first sound`,
          Assistant: describeAssistant(session),
          "Session id": <code>{session.id}</code>,
        }}
      />
    </Card>
  );
}

function medianWait(turns: Turn[]) {
  const waits = turns
    .filter(({ assistant }) => assistant !== "researcher")
    .flatMap(({ first_audio_s, query_end_s }) => (first_audio_s === null ? [] : first_audio_s - query_end_s))
    .sort((a, b) => a - b);
  const middle = (waits.length - 1) / 2;
  return waits.length ? (waits[Math.floor(middle)]! + waits[Math.ceil(middle)]!) / 2 : null;
}
