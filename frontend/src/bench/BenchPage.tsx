import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { NavLink, useSearchParams } from "react-router";
import { useCanControl } from "../api/server";
import type { BenchLibrary } from "../api/types.gen";
import { Loaded, Notice, Page, Tabs } from "../ui";
import { libraryQuery } from "./api";
import "./bench.css";

interface BenchPageProps {
  title: string;
  lead?: string;
  children: (library: BenchLibrary) => ReactNode;
}

export function BenchPage({ title, lead, children }: BenchPageProps) {
  const library = useQuery(libraryQuery);
  const canControl = useCanControl();
  const runs = useSearchParams()[0].get("runs");
  const search = runs === null ? "" : new URLSearchParams({ runs }).toString();
  const tabs = (
    <Tabs label="Benchmark">
      <NavLink to={{ pathname: "/bench", search }} end>
        Results
      </NavLink>
      <NavLink to={{ pathname: "/bench/rating", search }}>Rating</NavLink>
      <NavLink to="/bench/sets">Sets</NavLink>
      {canControl && <NavLink to="/bench/capture">Capture</NavLink>}
    </Tabs>
  );
  return (
    <Page title={title} lead={lead} actions={tabs}>
      {library.data?.problems.map((problem) => (
        <Notice key={problem} tone="warn">
          {problem}
        </Notice>
      ))}
      <Loaded query={library}>{children}</Loaded>
    </Page>
  );
}
