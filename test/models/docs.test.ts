import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { emitModels } from "../../generator/models/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { buildCrds } from "../../generator/workspace/build.ts";
import { loadProject } from "../../generator/workspace/project.ts";
import { compilerFor, NODENEXT, ROOT } from "./support.ts";

it("the examples in the docs compile against the sample project and the real client packages", async () => {
  const project = await loadProject(nodeHost, join(ROOT, "crdsmith.yaml"));
  const { files } = emitModels((await buildCrds(project)).crds, project.config);
  const page = readFileSync(join(ROOT, "docs/models.md"), "utf8");
  const blocks = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
  expect(blocks.join()).toMatch(/"@kubernetes\/client-node".*"cdk8s"/s);
  const sources = [
    ...files.map(({ path, text }) => [`models/${path}`, text]),
    ...blocks.map((code, index) => [index === 0 ? "pool.ts" : `example${index}.ts`, code]),
  ];
  expect(compilerFor(Object.fromEntries(sources), { ...NODENEXT, types: ["node"] }).allErrors()).toEqual([]);
});
