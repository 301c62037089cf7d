import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, it } from "vitest";
import { InputError } from "../../generator/common/diagnostic.ts";
import { stringifyJson } from "../../generator/common/json.ts";
import { kubectlErrors, parseSource } from "../../generator/yaml/source.ts";
import { splitDocuments } from "../../generator/yaml/split.ts";
import { tempProject } from "../support/cli.ts";
import { serverProgram } from "../support/programs.ts";
import { PARSABLE, UNPARSABLE, UNREADABLE } from "../yaml/kubectl-probes.ts";
import { generatedTexts } from "../yaml/texts.ts";

const REFUSED = "refused";
const STRICTER = "stricter";

/** Reads indented JSON, and keeps every digit of a long integer. */
function exactly(json) {
  return JSON.parse(json.replace(/(?<= )-?\d{16,}(?=,?\n)/g, '"integer $&"').replace(/(?<= )-0(?=,?\n)/g, "0"));
}

const named = (text, index) => text.replaceAll("NAME", `n${index}`);
const content = ({ metadata, ...rest }) => rest;

/** What kubectl makes of each text. With `--local` and an empty kubeconfig, it asks no server. */
function readByKubectl(texts) {
  const files = texts.map((text, index) => [`texts/n${index}.yaml`, named(text, index)]);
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
  const results = texts.map(() => []);
  for (const object of stdout.split(/(?<=\n\}\n)/).flatMap((json) => (json ? exactly(json) : []))) {
    results[object.metadata.name.slice(1)].push(content(object));
  }
  for (const index of stderr.match(/(?<=texts\/n)\d+(?=\.yaml)/g) ?? []) results[index] = REFUSED;
  return results;
}

/** `STRICTER` for a duplicate key, or for text after a document's end, both of which kubectl drops in silence. */
function readByUs(text) {
  const isAfterEnd = (chunk) => chunk.followsEnd && /^[ \t]*[^\s#%]/m.test(chunk.text);
  if (splitDocuments(text).some(isAfterEnd)) return STRICTER;
  try {
    const source = parseSource("a.yaml", text);
    const values = source.documents.flatMap(({ value }) => (value === null ? [] : [value]));
    if (kubectlErrors([source]).length > 0 || !values.every(({ kind }) => kind)) return REFUSED;
    return values.map((value) => content(exactly(stringifyJson(value, " "))));
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    return /^duplicate key|the document has ended/.test(thrown.diagnostics[0].message) ? STRICTER : REFUSED;
  }
}

it("kubectl refuses and takes what the unit tests say", () => {
  const refused = [...UNPARSABLE, ...UNREADABLE].map(({ given }) => given);
  expect(readByKubectl(refused)).toEqual(refused.map(() => REFUSED));
  const taken = readByKubectl(PARSABLE.map(({ given }) => given));
  expect(taken.map(([{ a }]) => a)).toEqual(PARSABLE.map(({ want }) => want));
});

const seed = Number(process.env.SEED ?? 3);

it(`agrees with kubectl on 20,000 generated texts, from seed ${seed}`, () => {
  const texts = generatedTexts(seed, 20_000);
  const results = readByKubectl(texts).map((theirs, index) => ({
    text: texts[index],
    theirs,
    ours: readByUs(named(texts[index], index)),
  }));
  const compared = results.filter(({ ours }) => ours !== STRICTER);
  expect(compared.filter(({ ours, theirs }) => !isDeepStrictEqual(ours, theirs)).slice(0, 10)).toEqual([]);
  expect(compared.length).toBeGreaterThan(19_000);
  expect(compared.filter(({ theirs }) => theirs !== REFUSED).length).toBeGreaterThan(5000);
});
