import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import * as published from "js-yaml";
import { expect, test } from "vitest";
import { quickened } from "../../scripts/quicken-js-yaml.mjs";
import { tempProject } from "../support/cli.ts";

const SOURCE = readFileSync("node_modules/js-yaml/dist/js-yaml.mjs", "utf8").replace(/\/\/# sourceMappingURL.*/, "");

const WORDS = ["a", "b", "c", "k8s.io/x-y", "null", "true", "1", "é", "two words", "a:b", "a#b", "a,b", "a]", "a\tb"];
const MARKUP = ["|", ">", "|+", ">-", "|2", "'", '"', "''", "\\", "\\n", "[", "]", "{", "}", ",", "?", "-", ":", "#"];
const RARE = ["&x", "*x", "!t", "!!str", "<<", "---", "...", " ", "\t", "\r", "\x01", "\x85", "\ud83d", "😀"];

const word = fc.constantFrom(...WORDS);
const piece = fc.oneof({ arbitrary: word, weight: 3 }, fc.constantFrom(...MARKUP), fc.constantFrom(...RARE));
const pieces = fc
  .tuple(fc.array(piece, { maxLength: 3 }), fc.constantFrom(" ", " ", ""))
  .map(([all, gap]) => all.join(gap));
const value = fc.oneof(
  { arbitrary: word, weight: 3 },
  fc.constantFrom("", "", "|", ">"),
  pieces,
  fc.tuple(fc.constantFrom("''", '""', "[]", "{}"), pieces).map(([[open, close], inner]) => open + inner + close),
);
const line = fc
  .tuple(
    fc.constantFrom("", "", "", " ", "  ", "  ", "    ", " \t"),
    fc.constantFrom("", "", "- ", "- - ", "? "),
    fc.oneof({ arbitrary: word.map((key) => `${key}: `), weight: 3 }, fc.constantFrom("", "a:", "a :", "a:\t")),
    value,
    fc.constantFrom("\n", "\n", "\n", "\n", "\n", "\r\n", " \n", "\n\n", " # c\n", ""),
  )
  .map((parts) => parts.join(""));
const text = fc.array(line, { minLength: 1, maxLength: 5 }).map((lines) => lines.join(""));

/** The value or the error with its place, and what a listener hears on the way. */
function outcome({ load }, yaml: string, isHeard: boolean, maxDepth: number) {
  const heard = [];
  const listener = (event, { position, line, kind, result }) => heard.push([event, position, line, kind, result]);
  try {
    return { value: load(yaml, { maxDepth, listener: isHeard ? listener : undefined }), heard };
  } catch (thrown) {
    return { error: thrown.message, heard };
  }
}

test("js-yaml reads and refuses the same with its shortcuts as without", async () => {
  const quick = await import(join(tempProject({ "quick.mjs": quickened(SOURCE) }), "quick.mjs"));
  let readable = 0;
  fc.assert(
    fc.property(text, fc.boolean(), fc.constantFrom(100, 100, 100, 2, 3), (yaml, isHeard, maxDepth) => {
      const wanted = outcome(published, yaml, isHeard, maxDepth);
      readable += Number("value" in wanted);
      expect(outcome(quick, yaml, isHeard, maxDepth)).toEqual(wanted);
    }),
    { seed: 15, numRuns: 6000 },
  );
  expect(readable).toBeGreaterThan(1000);
});

test("a js-yaml that lacks a place for a shortcut stops the build", () => {
  expect(() => quickened(SOURCE.replace("if (checkJson)", "if (isJson)"))).toThrow("js-yaml has changed");
});
