import type { Turn } from "../api/types.gen";
import { Card, Facts, formatClock, formatDateTime, formatDuration } from "../ui";
import { describeAssistant, describeEnd, sessionLength } from "./labels";
import type { LiveSession } from "./useLiveSession";

export function Summary({ live: { session, turns } }: { live: LiveSession }) {
  const latency = medianLatency(turns);
  return (
    <Card title="Summary">
      <Facts
        rows={{
          Ending: describeEnd(session.end_reason),
          Began: formatDateTime(session.created_at),
          Length: formatClock(sessionLength(session) ?? 0),
          Turns: turns.length,
          "Median latency": latency !== null && `${formatDuration(latency)} from the query's close to the first sound`,
          Assistant: describeAssistant(session),
          "Session id": <code>{session.id}</code>,
        }}
      />
    </Card>
  );
}

function medianLatency(turns: Turn[]) {
  const latencies = turns
    .filter(({ assistant }) => assistant !== "researcher")
    .flatMap(({ first_audio_s, query_end_s }) => (first_audio_s === null ? [] : first_audio_s - query_end_s))
    .sort((a, b) => a - b);
  const middle = (latencies.length - 1) / 2;
  return latencies.length ? (latencies[Math.floor(middle)]! + latencies[Math.ceil(middle)]!) / 2 : null;
}
