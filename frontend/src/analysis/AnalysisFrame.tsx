import type { ReactNode } from "react";
import { Tabs } from "../study/StudyFrame";
import { Page } from "../ui";
import "./analysis.css";

export const turnPath = (sessionId: string, turnId: string) => `/analysis/sessions/${sessionId}#${turnId}`;

export function AnalysisFrame({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  const tabs = (
    <Tabs
      label="Analysis"
      tabs={[
        ["/analysis", "Search"],
        ["/analysis/sql", "SQL"],
        ["/analysis/export", "Export"],
      ]}
    />
  );
  return (
    <Page title={title} lead={lead} actions={tabs}>
      {children}
    </Page>
  );
}
