import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const resolve = { alias: { "#templates": fileURLToPath(new URL("test/support/templates.ts", import.meta.url)) } };
const timeouts = { testTimeout: 900_000, hookTimeout: 300_000 };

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
      { resolve, test: { name: "live", include: ["test/live/**/*.test.ts"], ...timeouts } },
      // These also need the reference data in ../shared.
      { resolve, test: { name: "shared", include: ["test/shared/**/*.test.ts"], ...timeouts } },
    ],
  },
});
