import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    maxWorkers: "100%",
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/shared/**"], ...timeouts } },
      // These need ../shared, and take turns because they share one API server.
      { test: { name: "shared", include: ["test/shared/**/*.test.ts"], fileParallelism: false, ...timeouts } },
    ],
  },
});
