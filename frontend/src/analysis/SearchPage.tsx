import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";
import { api } from "../api/client";
import type { FoundTurn, FoundTurns } from "../api/types.gen";
import { LabelBadge } from "../session/Badges";
import { TURN_STATUS } from "../session/labels";
import { studiesQuery } from "../study/api";
import { Button, Card, Empty, Field, formatDateTime, formatDuration, Loaded, plural, Table } from "../ui";
import { AnalysisFrame, turnPath } from "./AnalysisFrame";

const PAGE = 50;

export function SearchPage() {
  const [parameters, setParameters] = useSearchParams();
  const wanted = Object.fromEntries(parameters);
  const offset = Number(wanted.offset ?? 0);
  const found = useQuery({
    queryKey: ["turns", wanted],
    queryFn: () => api.get<FoundTurns>("/turns", { ...wanted, limit: PAGE }),
    placeholderData: keepPreviousData,
  });
  const turnPage = (by: number) => setParameters({ ...wanted, offset: String(offset + by) });
  return (
    <AnalysisFrame title="Turns" lead="Every question and answer, across all sessions.">
      <Filters wanted={wanted} onChange={setParameters} />
      <Loaded query={found}>
        {({ total, turns }) =>
          turns.length ? (
            <Card title={plural(total, "turn")}>
              <Table
                head={["Session", "Question", "Answer", "Status", "Latency"]}
                rows={turns.map(rowOf)}
                figures={4}
              />
              <div className="row end">
                <span className="small muted">
                  {offset + 1} to {offset + turns.length}
                </span>
                <Button disabled={!offset} onClick={() => turnPage(-PAGE)}>
                  Newer
                </Button>
                <Button disabled={offset + PAGE >= total} onClick={() => turnPage(PAGE)}>
                  Older
                </Button>
              </div>
            </Card>
          ) : (
            <Empty title="No turn matches" />
          )
        }
      </Loaded>
    </AnalysisFrame>
  );
}

function Filters({ wanted, onChange }: { wanted: Record<string, string>; onChange: (to: [string, string][]) => void }) {
  const studies = useQuery(studiesQuery).data ?? [];
  function apply(form: HTMLFormElement | null) {
    onChange([...new FormData(form ?? undefined)].filter(([, value]) => value) as [string, string][]);
  }
  const choose = (name: string, label: string, options: string[]) => (
    <Field label={label}>
      <select name={name} value={wanted[name] ?? ""} onChange={(event) => apply(event.target.form)}>
        <option value="">Any</option>
        {[...new Set(options)].map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </Field>
  );
  const type = (name: string, label: string, more: object = {}) => (
    <Field label={label}>
      <input name={name} defaultValue={wanted[name]} {...more} />
    </Field>
  );
  return (
    <form
      className="card search-filters"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      {type("words", "Words in the question or answer", { type: "search" })}
      {choose(
        "study",
        "Study",
        studies.map((study) => study.id),
      )}
      {choose(
        "condition",
        "Condition",
        studies.flatMap((study) => ((wanted.study ?? study.id) === study.id ? study.conditions : [])),
      )}
      {type("participant", "Participant", { placeholder: "P01" })}
      {choose("assistant", "Assistant", ["local", "mllm", "grounded", "researcher"])}
      {choose("status", "Status", Object.keys(TURN_STATUS))}
      {type("code", "Failure code", { placeholder: "wrong_piece" })}
      {type("slower_than_s", "Slower than (s)", { type: "number", step: "any" })}
      <label className="row">
        <input
          type="checkbox"
          name="in_results"
          checked={Boolean(wanted.in_results)}
          onChange={(event) => apply(event.target.form)}
        />
        In results only
      </label>
      <Button type="submit" variant="primary">
        Search
      </Button>
    </form>
  );
}

function rowOf(turn: FoundTurn) {
  return [
    <div className="number">
      <Link to={turnPath(turn.session_id, turn.id)}>
        {turn.session_name || "Session"}, turn {turn.number}
      </Link>
      <p className="small muted">
        {turn.condition ?? turn.assistant} · {formatDateTime(turn.asked_at)}
      </p>
    </div>,
    turn.query_corrected ? `${turn.query_corrected} (corrected)` : turn.query,
    turn.answer,
    <LabelBadge label={TURN_STATUS[turn.status]} />,
    turn.latency_s !== null && formatDuration(turn.latency_s),
  ];
}
