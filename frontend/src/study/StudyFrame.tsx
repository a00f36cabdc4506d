import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { NavLink, useParams } from "react-router";
import { hasStatus } from "../api/client";
import type { ParticipantRecord, StudyDetail, StudySummary } from "../api/types.gen";
import { NotFound } from "../shell/Problems";
import { Badge, Loaded, Notice, Page, Tabs } from "../ui";
import { POLL_MS, studyQuery } from "./api";
import "./study.css";

const TABS = { people: "Participants", design: "Design", results: "Results", failures: "Failures" };

export function StudyFrame({ live, children }: { live?: boolean; children: (detail: StudyDetail) => ReactNode }) {
  const { studyId = "" } = useParams();
  const query = useQuery({ ...studyQuery(studyId), refetchInterval: live && POLL_MS });
  if (hasStatus(query.error, 404)) return <NotFound what="study" />;
  const tabs = (
    <Tabs label="Study">
      {Object.entries(TABS).map(([to, name]) => (
        <NavLink key={to} to={`/studies/${studyId}/${to}`}>
          {name}
        </NavLink>
      ))}
    </Tabs>
  );
  return (
    <Loaded query={query}>
      {(detail) => (
        <Page title={detail.study.title} badges={<StudyState study={detail.study} />} actions={tabs}>
          {detail.study.simulated && <Notice tone="warn">{detail.study.description}</Notice>}
          {children(detail)}
        </Page>
      )}
    </Loaded>
  );
}

export function StudyState({ study }: { study: StudySummary }) {
  if (study.simulated) return <Badge tone="warn">Simulated</Badge>;
  if (!study.frozen_at) return <Badge title="It follows its file until the first participant">Draft</Badge>;
  return (
    <Badge tone="info" title={study.hash}>
      Frozen · {study.hash.slice(0, 8)}
    </Badge>
  );
}

export function ParticipantBadges({ participant }: { participant: ParticipantRecord }) {
  const { kind, exclusion, dropped_out } = participant;
  return (
    <>
      {kind !== "participant" && <Badge tone="warn">{kind === "pilot" ? "Pilot" : "Dry run"}: not in results</Badge>}
      {dropped_out && <Badge tone="warn">Dropped out</Badge>}
      {exclusion && <Badge tone="danger">Excluded: {exclusion}</Badge>}
    </>
  );
}
