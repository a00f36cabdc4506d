import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  // Nothing is inlined: the server's content security policy takes scripts and fonts only from files.
  build: { outDir: "../puzzlemate/web", emptyOutDir: true, assetsInlineLimit: 0 },
  test: {
    globals: true,
    restoreMocks: true,
    unstubGlobals: true,
    testTimeout: 30_000,
    // jsdom takes longer to start than most tests take to run, so only components get it.
    projects: [
      { extends: true, test: { name: "logic", include: ["src/**/*.test.ts"] } },
      { extends: true, test: { name: "components", include: ["src/**/*.test.tsx"], environment: "jsdom" } },
    ],
  },
});
