import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { testProject } from "../../generator/commands/test/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { cliPath } from "../support/cli.ts";
import { crdOf, projectOf, widget, withCode } from "./support.ts";

/** The model of `spec.parts[].planted` gets the wrong type. */
vi.mock("../../generator/models/index.ts", async (original) => {
  const models = await original();
  const emitModels = (...args) => {
    const { files, diagnostics } = models.emitModels(...args);
    const plant = (text) => text.replace("planted?: string", "planted?: boolean");
    return { diagnostics, files: files.map(({ path, text }) => ({ path, text: plant(text) })) };
  };
  return { ...models, emitModels };
});

const part = { type: "object", properties: { planted: { type: "string" } } };
const crds = [
  crdOf("Widget", {
    properties: {
      count: { type: "integer" },
      port: { "x-kubernetes-int-or-string": true },
      note: { type: "string", nullable: true },
      tags: { type: "array", items: { type: "string", default: "none" } },
      parts: { type: "array", items: part },
    },
  }),
];

describe("the type check", () => {
  it("passes what the server accepts, and finds a model that does not", async () => {
    const head = "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: { name: w, creationTimestamp: null }\n";
    const files = {
      "fixtures/fits.yaml": [
        "spec: { count: 9223372036854775807, port: http, note: null, tags: [a, null] }\n",
        "spec: { count: null }\nstatus: { ready: ignored }\n",
      ]
        .map((body) => head + body)
        .join(""),
      "fixtures/misfit.yaml": `${head}spec:\n  parts:\n    - {}\n    - planted: text\n`,
    };
    const { diagnostics, results } = await testProject(nodeHost, { config: projectOf({ crds, files }) });
    expect(results.types.checked).toBe(3);
    expect(diagnostics).toMatchObject([{ code: "model-disagrees", field: "spec.parts[1].planted", line: 8 }]);
  });

  it("is skipped, and says so, in the single file on its own", () => {
    const cwd = dirname(projectOf({ crds, files: { "fixtures/a.yaml": widget({}) } }));
    copyFileSync(cliPath(), join(cwd, "crdsmith.mjs"));
    const run = spawnSync(process.execPath, ["crdsmith.mjs", "test", "--format", "json"], { cwd, encoding: "utf8" });
    expect(run.status).toBe(0);
    expect(withCode(JSON.parse(run.stdout).diagnostics, "type-check-skipped")).toHaveLength(1);
  });
});
