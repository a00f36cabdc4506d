import { Search } from "lucide-react";
import type { Section } from "../shell/section";

export const section: Section = {
  nav: { label: "Analysis", to: "/analysis", icon: Search, order: 30 },
  routes: [
    { path: "analysis", lazy: { Component: async () => (await import("./SearchPage")).SearchPage } },
    { path: "analysis/sql", lazy: { Component: async () => (await import("./SqlPage")).SqlPage } },
    { path: "analysis/export", lazy: { Component: async () => (await import("./Export")).ExportPage } },
    { path: "analysis/sessions/:id", lazy: { Component: async () => (await import("./TimelinePage")).TimelinePage } },
    { path: "studies/:studyId/results", lazy: { Component: async () => (await import("./ResultsPage")).ResultsPage } },
    {
      path: "studies/:studyId/failures",
      lazy: { Component: async () => (await import("./FailuresPage")).FailuresPage },
    },
  ],
  bareRoutes: [{ path: "code", lazy: { Component: async () => (await import("./CoderPage")).CoderPage } }],
};
