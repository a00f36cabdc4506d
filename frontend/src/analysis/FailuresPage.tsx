import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api } from "../api/client";
import { useCanControl } from "../api/server";
import type { CodeSummary, CodingSummary, StudySummary } from "../api/types.gen";
import { AskButton } from "../study/AskButton";
import { Invite, Links } from "../study/LinksPage";
import { StudyFrame } from "../study/StudyFrame";
import { Card, humanize, Loaded, plural, Table } from "../ui";
import { turnPath } from "./AnalysisFrame";

export function FailuresPage() {
  return <StudyFrame>{({ study }) => <Failures study={study} />}</StudyFrame>;
}

function Failures({ study }: { study: StudySummary }) {
  const canControl = useCanControl();
  const path = `/studies/${study.id}`;
  const query = useQuery({
    queryKey: ["study", "coding", study.id],
    queryFn: () => api.get<CodingSummary>(`${path}/coding`),
  });
  function addCode(line: string) {
    const [name = "", ...meaning] = line.split(":");
    return api.post(`${path}/codes`, { code: name.trim().replaceAll(" ", "_"), meaning: meaning.join(":") || name });
  }
  const add = canControl && (
    <AskButton label="Add a code" verb="Add" field="Name: meaning" onDone={addCode}>
      Such as “too slow: the wearer had moved on”. Turns that are coded already keep their codes.
    </AskButton>
  );
  return (
    <Loaded query={query}>
      {({ turns, coded, codes, disputes, dispute_count }) => (
        <>
          <Card title="Codebook" actions={add}>
            <p className="small muted">
              {plural(turns, "turn")} to code.{" "}
              {Object.entries(coded).map(([coder, done]) => `${coder} has done ${done}. `)}A turn is counted under a
              code that more than half of its coders gave.
            </p>
            <Table
              head={["Code", ...study.conditions, "Agreement", "Cohen's κ"]}
              rows={codes.map((code) => rowOf(code, study.id))}
              figures={1}
            />
          </Card>
          {canControl && (
            <Card title="Coders" actions={<Invite role="rater" label="New coder link" study={study.id} />}>
              <Links none="Make a link for each of two coders" only={(link) => link.reaches === `Coding ${study.id}`} />
            </Card>
          )}
          {dispute_count > 0 && (
            <Card title={plural(dispute_count, "disagreement")}>
              <Table
                head={["Turn", ...Object.keys(coded)]}
                rows={disputes.map((one) => [
                  <Link to={turnPath(one.session_id, one.turn_id)}>A turn of {one.participant}</Link>,
                  ...Object.keys(coded).map((coder) => one.codes[coder]?.map(humanize).join(", ")),
                ])}
              />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

function rowOf({ code, meaning, counts, pairs }: CodeSummary, study: string) {
  const byPair = (show: (pair: CodeSummary["pairs"][number]) => string) =>
    pairs.map((pair) => (
      <p key={pair.coders.join()} title={`${pair.coders.join(" and ")}, on ${plural(pair.turns, "turn")}`}>
        {show(pair)}
      </p>
    ));
  return [
    <>
      <Link to={`/analysis?${new URLSearchParams({ study, code })}`}>{humanize(code)}</Link>
      <p className="small muted">{meaning}</p>
    </>,
    ...counts.map(({ turns, coded_turns, participants }) => (
      <>
        {turns} of {coded_turns}
        {turns > 0 && <p className="small muted">{plural(participants, "participant")}</p>}
      </>
    )),
    byPair((pair) => `${Math.round(100 * pair.agreed)}%`),
    byPair((pair) => pair.kappa?.toFixed(2) ?? "–"),
  ];
}
