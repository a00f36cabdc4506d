import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import type { MeanEstimate, MeasureResult, StudyResults } from "../api/types.gen";
import { StudyFrame } from "../study/StudyFrame";
import { Button, Card, Empty, Loaded, Notice, plural, Table } from "../ui";
import { Downloads, ExportCard } from "./Export";
import { colourOf, Plot } from "./Plot";

const REPORTS = { tex: "LaTeX table", csv: "Table as CSV", pdf: "Figure as PDF" };

export function ResultsPage() {
  return <StudyFrame>{({ study }) => <Results studyId={study.id} />}</StudyFrame>;
}

function Results({ studyId }: { studyId: string }) {
  const path = `/studies/${studyId}`;
  const query = useQuery({
    queryKey: ["study", "results", studyId],
    queryFn: () => api.get<StudyResults>(`${path}/results`),
  });
  return (
    <Loaded query={query}>
      {(results) => (
        <>
          {results.trials ? (
            <Measures results={results} path={path} />
          ) : (
            <Empty title="No trial counts yet">
              Dry runs, pilots and practice never do. Their data is in the export.
            </Empty>
          )}
          {results.left_out.length > 0 && (
            <Card title="Left out">
              <Table
                head={["Participant", "Trial", "Reason"]}
                rows={results.left_out.map((one) => [one.participant, one.position ?? "All", one.reason])}
              />
            </Card>
          )}
          <ExportCard study={studyId} />
        </>
      )}
    </Loaded>
  );
}

function Measures({ results, path }: { results: StudyResults; path: string }) {
  const [followed, setFollowed] = useState<string>();
  const groups = results.measures.flatMap((measure) => measure.conditions);
  const people = [...new Set(groups.flatMap((group) => group.participants.map((one) => one.participant)))].sort();
  return (
    <>
      <Card
        title={`${plural(results.trials, "trial")} of ${plural(results.participants, "participant")}`}
        actions={<Downloads path={`${path}/report`} formats={REPORTS} />}
      >
        <p className="small muted">
          A dot is one participant's mean, and a ring one of their trials. The diamond is the mean of participants, with
          its 95% interval: turns and trials are never counted as independent. Choose a participant to follow them.
        </p>
        {results.caveat && <Notice tone="warn">{results.caveat}</Notice>}
        <div className="row">
          {people.map((who, at) => (
            <Button
              key={who}
              variant="quiet"
              aria-pressed={who === followed}
              onClick={() => setFollowed(who === followed ? undefined : who)}
            >
              <span style={{ color: colourOf(at) }} aria-hidden>
                ●
              </span>
              {who}
            </Button>
          ))}
        </div>
      </Card>
      <div className="study-grid">
        {results.measures.map((measure) => (
          <Card key={measure.key} title={measure.title} className="measure">
            <p className="small muted">{measure.note}</p>
            <Plot measure={measure} people={people} followed={followed} />
            <Table head={["", "Mean [95% CI]", "n"]} rows={estimates(measure)} figures={1} />
          </Card>
        ))}
      </div>
    </>
  );
}

function estimates({ conditions, differences, digits }: MeasureResult) {
  const show = (value: number) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
  function row(name: string, { value, low, high, n }: MeanEstimate) {
    const interval = low === null || high === null ? "" : ` [${show(low)}, ${show(high)}]`;
    return [name, value === null ? "No data" : show(value) + interval, n];
  }
  return [
    ...conditions.map((one) => row(one.condition, one.estimate)),
    ...differences.map((one) => row(`${one.first} − ${one.second}`, one.estimate)),
  ];
}
