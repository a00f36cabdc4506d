import { CirclePlay } from "lucide-react";
import type { Section } from "../shell/section";

export const section: Section = {
  nav: { label: "Demo", to: "/demo", icon: CirclePlay, order: 90 },
  routes: [{ path: "demo", lazy: { Component: async () => (await import("./DemoPage")).DemoPage } }],
};
