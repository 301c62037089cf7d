import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import { modelNames, modelPath } from "../../generator/models/index.ts";
import { printLiteral } from "../../generator/models/literals.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { loadCrds } from "../../generator/workspace/crds.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { BUNDLER, compilerFor, modelsOf, NODENEXT, ROOT } from "../models/support.ts";

const SHARED = join(ROOT, "../shared");

/** The installable CRDs of a corpus file, each with the objects that the server stored on create. */
function suitesOf(file) {
  const suites = [];
  for (const text of readFileSync(join(SHARED, "corpus", file), "utf8").split("\n")) {
    const line = JSON.parse(text || "{}");
    if (line.crd) suites.push({ ...line, objects: [] });
    else if (line.causes?.length === 0 && !line.old) suites.at(-1).objects.push(line.stored ?? line.object);
  }
  return suites.filter(({ causes }) => causes.length === 0);
}

function storedCheck(crd, object) {
  const { stored } = modelNames(crd.spec.names.kind);
  const path = modelPath(crd, object.apiVersion.split("/")[1]).replace(/ts$/, "js");
  return `(${printLiteral(object)}) satisfies import("./${path}").${stored};`;
}

const inFolder = (folder, files) => Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);

describe("the corpus", () => {
  const corpus = readdirSync(join(SHARED, "corpus"))
    .filter((file) => file.endsWith(".jsonl"))
    .map((file) => ({ file, suites: suitesOf(file) }))
    .filter(({ suites }) => suites.length > 0);

  it("has stored objects to check", () => {
    expect(corpus.flatMap(({ suites }) => suites.flatMap(({ objects }) => objects)).length).toBeGreaterThan(1500);
  });

  it.each(corpus)("$file: models compile, and take each stored object as Stored<Kind>", ({ suites }) => {
    const files = suites.flatMap(({ crd, objects }, index) => {
      const checks = objects.map((object) => storedCheck(crd, object));
      return inFolder(index, { ...modelsOf([crd]), "stored.ts": checks.join("\n") });
    });
    expect(compilerFor(Object.fromEntries(files)).allErrors()).toEqual([]);
  });
});

describe("the examples", () => {
  const configs = globSync("*/crdsmith.yaml", { cwd: join(SHARED, "examples"), absolute: true }).sort();

  it.each([
    ["nodenext", NODENEXT],
    ["bundler", BUNDLER],
  ])("have models that compile under %s", async (_, options) => {
    const files = [];
    for (const [index, path] of configs.entries()) {
      const {
        crds = "reference",
        domains,
        deniedLabels,
      } = parseSource(path, readFileSync(path, "utf8")).documents[0].value;
      const loaded = await loadCrds(nodeHost, [join(path, "..", crds)]);
      const values = loaded.crds.map(({ value }) => value);
      files.push(...inFolder(index, modelsOf(values, { domains, deniedLabels })));
    }
    expect(files.map(([path]) => path)).toContainEqual(expect.stringContaining("kyverno.io/v1/ClusterPolicy.ts"));
    expect(compilerFor(Object.fromEntries(files), options).allErrors()).toEqual([]);
  });
});
