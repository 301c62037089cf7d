import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const support = (name: string): string => fileURLToPath(new URL(`test/support/${name}.ts`, import.meta.url));
const resolve = { alias: { "#templates": support("templates"), "#inline-runtime": support("inline-runtime") } };

// Short enough to show a hang, with room for a busy machine. A test that needs longer says so itself.
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
// A hook may have to install a program, and a test may send a server thousands of requests.
const liveTimeouts = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    maxWorkers: "100%",
    projects: [
      {
        resolve,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/live/**", "test/shared/**"],
          ...timeouts,
        },
      },
      // These run real programs, which test/support/programs.ts installs.
      { resolve, test: { name: "live", include: ["test/live/**/*.test.ts"], ...liveTimeouts } },
      // These also need the reference data in ../shared.
      { resolve, test: { name: "shared", include: ["test/shared/**/*.test.ts"], ...liveTimeouts } },
    ],
  },
});
