import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { api } from "../api/client";
import type { DictionaryEntry, SqlResult } from "../api/types.gen";
import { Button, Card, ErrorNotice, Facts, plural, usePreference, Table } from "../ui";
import { AnalysisFrame } from "./AnalysisFrame";

const EXAMPLE = `SELECT study, participant, condition, puzzle, outcome, duration_s, queries, nasa_tlx
FROM trials
WHERE in_results
ORDER BY study, participant, position`;

export function SqlPage() {
  const [sql, setSql] = usePreference("sql", EXAMPLE);
  const { mutate, data, error, isPending } = useMutation({ mutationFn: () => api.post<SqlResult>("/sql", { sql }) });
  return (
    <AnalysisFrame title="SQL" lead="One read-only query, for at most 10 seconds and 1,000 rows.">
      <div className="sql-layout">
        <div className="stack">
          <textarea
            aria-label="Query"
            rows={7}
            spellCheck={false}
            value={sql}
            onChange={(event) => setSql(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && mutate()}
          />
          <div className="row">
            <Button variant="primary" icon={Play} busy={isPending} onClick={() => mutate()}>
              Run
            </Button>
            <span className="small muted">or Ctrl+Enter</span>
          </div>
          <ErrorNotice error={error} />
          {data && (
            <Card title={`${data.cut ? "The first " : ""}${plural(data.rows.length, "row")}`}>
              <Table head={data.columns} rows={data.rows.map((row) => row.map(show))} />
            </Card>
          )}
        </div>
        <Dictionary />
      </div>
    </AnalysisFrame>
  );
}

function show(value: unknown) {
  if (typeof value === "number") return Number(value.toFixed(4));
  return value === null || typeof value === "string" ? value : JSON.stringify(value);
}

function Dictionary() {
  const { data = [] } = useQuery({
    queryKey: ["dictionary"],
    queryFn: () => api.get<DictionaryEntry[]>("/dictionary"),
  });
  return (
    <Card title="Tables and views">
      {[...new Set(data.map((entry) => entry.table))].map((table) => (
        <details key={table} className="small">
          <summary>
            <code>{table}</code> {table === "study_turns" && "adds to turns"}
          </summary>
          <Facts
            rows={Object.fromEntries(
              data.filter((entry) => entry.table === table).map((entry) => [entry.column, entry.meaning]),
            )}
          />
        </details>
      ))}
    </Card>
  );
}
