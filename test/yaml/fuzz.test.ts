import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../generator/common/diagnostic.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { generatedTexts } from "./texts.ts";

const texts = generatedTexts(11, 1500);
const cuts = fc.sample(fc.tuple(fc.nat(), fc.nat(), fc.nat()), { seed: 12, numRuns: texts.length });
/** The start of one text and the end of another, which gives what the grammar of the texts cannot. */
const crossed = cuts.map(([head, other, tail], index) => {
  const [first, second] = [texts[index], texts[other % texts.length]];
  return first.slice(0, head % first.length) + second.slice(tail % second.length);
});

const pathsIn = (value, path = []) => [
  path,
  ...(typeof value === "object" && value !== null ? Object.entries(value) : []).flatMap(([key, item]) =>
    pathsIn(item, [...path, Array.isArray(value) ? Number(key) : key]),
  ),
];

test.each(["kubectl", "config"])("any text is read whole or refused at one of its lines, as %s", (dialect) => {
  let read = 0;
  for (const text of [...texts, ...crossed]) {
    const lineCount = text.split("\n").length;
    const isInText = ({ line, column = 1 }) => line >= 1 && line <= lineCount && column >= 1;
    let documents = [];
    try {
      documents = parseSource("a.yaml", text, dialect).documents;
    } catch (thrown) {
      expect(thrown instanceof InputError && thrown.diagnostics.every(isInText), text).toBe(true);
      continue;
    }
    read++;
    expect(documents.map((document) => document.text).join("")).toBe(text.replace(/^\uFEFF/, ""));
    const places = documents.flatMap((document) => pathsIn(document.value).map((path) => document.locate(path)));
    expect(places.every(isInText), text).toBe(true);
  }
  expect(read).toBeGreaterThan(500);
});
