import { Radio } from "lucide-react";
import type { Section } from "../shell/section";

export const section: Section = {
  nav: { label: "Sessions", to: "/", icon: Radio, order: 10, alsoUnder: "/sessions/" },
  routes: [{ index: true, lazy: { Component: async () => (await import("./OverviewPage")).OverviewPage } }],
};
