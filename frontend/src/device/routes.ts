import type { Section } from "../shell/section";

export const section: Section = {
  bareRoutes: [{ path: "device", lazy: { Component: async () => (await import("./DevicePage")).DevicePage } }],
};
