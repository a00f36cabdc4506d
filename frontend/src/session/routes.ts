import type { Section } from "../shell/section";

export const section: Section = {
  routes: [{ path: "sessions/:id", lazy: { Component: async () => (await import("./SessionPage")).SessionPage } }],
};
