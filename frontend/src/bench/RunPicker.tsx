import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import type { BenchRun } from "../api/types.gen";
import { Card, CopyText, Empty, formatDateTime, plural } from "../ui";

const FIRST_STEPS = "puzzlemate bench make data\npuzzlemate bench run data --out runs/local";

/** The choice is kept in the address. At first it is every run on the newest run's data. */
export function RunPicker({ runs, children }: { runs: BenchRun[]; children: (chosen: string) => ReactNode }) {
  const [parameters, setParameters] = useSearchParams();
  const wanted = parameters.get("runs")?.split(",");
  const chosen = runs
    .filter((run) => (wanted ? wanted.includes(run.id) : run.fingerprint === runs[0]?.fingerprint))
    .map((run) => run.id)
    .reverse();

  function toggle(id: string) {
    const next = chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id];
    setParameters({ runs: next.join(",") }, { replace: true });
  }

  if (!runs.length) {
    return (
      <Empty title="No runs yet" actions={<CopyText text={FIRST_STEPS} label="the commands" />}>
        Runs are made in a terminal, and appear here. For one from another computer, use{" "}
        <code>puzzlemate bench add</code>.
      </Empty>
    );
  }
  return (
    <>
      <Card>
        <details open={runs.length <= 4 || !chosen.length}>
          <summary>
            {chosen.length} of {plural(runs.length, "run")} chosen
          </summary>
          <ul className="plain-list bench-runs">
            {runs.map((run) => (
              <li key={run.id}>
                <label>
                  <input type="checkbox" checked={chosen.includes(run.id)} onChange={() => toggle(run.id)} />
                  <b>{run.assistant}</b>
                  <span className="muted small">
                    {run.name} · on {run.data} · {plural(run.planned, "call")} · {formatDateTime(run.created_at)}
                  </span>
                </label>
              </li>
            ))}
          </ul>
        </details>
      </Card>
      {chosen.length ? children(chosen.join(",")) : <Empty title="Choose a run" />}
    </>
  );
}
