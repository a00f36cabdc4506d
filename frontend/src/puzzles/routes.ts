import { Puzzle } from "lucide-react";
import type { Section } from "../shell/section";

export const section: Section = {
  nav: { label: "Puzzles", to: "/puzzles", icon: Puzzle, order: 20 },
  routes: [{ path: "puzzles", lazy: { Component: async () => (await import("./LibraryPage")).LibraryPage } }],
};
