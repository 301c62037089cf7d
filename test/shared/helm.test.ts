import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { HELM_INPUTS } from "../emit/helm-inputs.ts";
import { project } from "../support/widgets.ts";

const CHART = { "chart/Chart.yaml": "apiVersion: v2\nname: crds\nversion: 1.0.0\n" };

test.each(Object.entries(HELM_INPUTS))("Helm renders the CRD again: %s", async (_, { name, text, crd }) => {
  const { dir, run } = project("crds: crds\noutput: { helm: chart/templates }", { ...CHART, [`crds/${name}`]: text });
  await run();
  const render = (...args: string[]) =>
    parseAllDocuments(execFileSync("helm", ["template", "chart", ...args], { cwd: dir, encoding: "utf8" }))
      .map((document) => document.toJS())
      .filter(Boolean);
  const annotations = { ...crd.metadata.annotations, added: "here" };
  expect(render("--set", "additionalAnnotations.added=here")).toEqual([
    { ...crd, metadata: { ...crd.metadata, annotations } },
  ]);
  expect(render().map(({ spec }) => spec)).toEqual([crd.spec]);
});
