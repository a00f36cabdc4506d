import type { ReactNode } from "react";
import { NavLink } from "react-router";
import { Page, Tabs } from "../ui";
import "./analysis.css";

export const turnPath = (sessionId: string, turnId: string) => `/analysis/sessions/${sessionId}#${turnId}`;

export function AnalysisFrame({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  const tabs = (
    <Tabs label="Analysis">
      <NavLink to="/analysis" end>
        Search
      </NavLink>
      <NavLink to="/analysis/sql">SQL</NavLink>
      <NavLink to="/analysis/export">Export</NavLink>
    </Tabs>
  );
  return (
    <Page title={title} lead={lead} actions={tabs}>
      {children}
    </Page>
  );
}
