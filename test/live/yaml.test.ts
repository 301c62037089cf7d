import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, it } from "vitest";
import { InputError } from "../../generator/common/diagnostic.ts";
import { kubectlErrors, parseSource } from "../../generator/yaml/source.ts";
import { tempProject } from "../support/cli.ts";
import { serverProgram } from "../support/programs.ts";
import { HEAD, PARSABLE, UNPARSABLE, UNREADABLE } from "../yaml/kubectl-probes.ts";
import { slippedTexts } from "./yaml-texts.ts";

const REFUSED = "refused";
const content = ({ metadata, ...rest }) => rest;

/** What kubectl makes of each text. With `--local` and an empty kubeconfig, it asks no server. */
function readByKubectl(texts) {
  const files = texts.map((text, index) => [`texts/n${index}.yaml`, text.replace("NAME", `n${index}`)]);
  const folder = tempProject({ ...Object.fromEntries(files), config: "" });
  const args = [
    "annotate",
    "--local",
    "--kubeconfig",
    join(folder, "config"),
    "-f",
    join(folder, "texts"),
    "a=b",
    "-o",
    "json",
  ];
  const { stdout, stderr } = spawnSync(serverProgram("kubectl"), args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const objects = stdout.split(/(?<=^\}\n)/m).flatMap((json) => (json ? JSON.parse(json) : []));
  const byName = new Map(objects.map((object) => [object.metadata.name, content(object)]));
  const refused = new Set(stderr.match(/n\d+(?=\.yaml)/g));
  return texts.map((_, index) => (refused.has(`n${index}`) ? REFUSED : byName.get(`n${index}`)));
}

/** Undefined for a duplicate key, which only crdsmith refuses. */
function readByUs(text) {
  try {
    const source = parseSource("a.yaml", text);
    const values = source.documents.flatMap(({ value }) => (value === null ? [] : [value]));
    return kubectlErrors([source]).length > 0 || values.length > 1 ? REFUSED : content(values[0]);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    return thrown.diagnostics[0].code === "duplicate-key" ? undefined : REFUSED;
  }
}

it("kubectl refuses and takes what the unit tests say", () => {
  const refused = [...UNPARSABLE.map(({ given }) => given), ...UNREADABLE];
  expect(readByKubectl(refused)).toEqual(refused.map(() => REFUSED));
  expect(readByKubectl(PARSABLE.map(({ given }) => given)).map(({ a }) => a)).toEqual(PARSABLE.map(({ want }) => want));
});

it("agrees with kubectl on over 99% of documents with slips in them", () => {
  const texts = slippedTexts(3, 4000).map((body) => HEAD + body);
  const theirs = readByKubectl(texts);
  const differing = texts.filter((text, index) => !isDeepStrictEqual(readByUs(text) ?? theirs[index], theirs[index]));
  expect(theirs.filter((value) => value !== REFUSED).length).toBeGreaterThan(1000);
  expect(differing.length, JSON.stringify(differing.slice(0, 5))).toBeLessThan(texts.length / 100);
});
