import { defineConfig } from "vitest/config";

import { templatesModule } from "./scripts/templates.mjs";

/** Tests use the templates as they are now, not those of the last build. */
const templates = {
  name: "templates",
  enforce: "pre" as const,
  resolveId: (id: string) => (id === "#templates" ? "\0templates" : undefined),
  load: (id: string) => (id === "\0templates" ? templatesModule() : undefined),
};

const timeouts = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/live/**", "test/shared/**"],
          ...timeouts,
        },
      },
      // These run real programs, which test/support/programs.ts installs.
      { plugins: [templates], test: { name: "live", include: ["test/live/**/*.test.ts"], ...timeouts } },
      // These also need the reference data in ../shared.
      { plugins: [templates], test: { name: "shared", include: ["test/shared/**/*.test.ts"], ...timeouts } },
    ],
  },
});
