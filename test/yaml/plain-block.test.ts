import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../generator/common/json.ts";
import { readPlainBlock } from "../../generator/yaml/plain-block.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { parseIfSound } from "../../generator/yaml/source.ts";
import { slippedTexts } from "../live/yaml-texts.ts";
import { UNPARSABLE } from "./kubectl-probes.ts";

const SEED = 1;

/** Holds each text that is read by its lines to the parser, the order of keys included. Returns their share. */
function shareRead(texts) {
  const read = texts.map((text) => ({ text, got: readPlainBlock(text, parseIfSound) })).filter(({ got }) => got);
  const differing = read.filter(({ text, got }) => stringifyJson(got) !== stringifyJson(parseIfSound(text)));
  expect(differing.slice(0, 5)).toEqual([]);
  return read.length / texts.length;
}

const VALUES = [
  ...[
    "",
    "",
    "",
    "a",
    "a b",
    "a  b ",
    "1",
    "-1",
    "0x1F",
    "1e3",
    ".nan",
    "~",
    "no",
    "<<",
    "9007199254740993",
    "é",
    "a:b",
  ],
  ...["a: b", "a:", "a #b", "a#b", "# c", "-", "- a", "-a", "? a", "?a", ":a", "a]", "a, b", "---", "...", "%a", 'a"'],
  ...[
    '"a"',
    '"a #b"',
    '"a" #b',
    '"a"#b',
    '"a\\n"',
    '"a\\/"',
    '"a',
    '"a\\',
    "'a'",
    "'a''b'",
    "'a",
    "a'",
    "''",
    '"a": b',
  ],
  ...["[]", "{}", "[a, 'b', \"c\"]", '["a,b"]', "[1, y, null]", "[a,]", "[a?]", "[a", "{a: b}", "[a]: b", "[a] # b"],
  ...["|", "|", "|-", "|-", "|+", "|2", "| # c", ">", ">-", "&x a", "*x", "!!str 1", "[&x a, *x]"],
];
const KEYS = [
  ..."abcdefgh",
  "on",
  "1",
  "01",
  "9223372036854775808",
  "null",
  "a/b.c",
  "a:b",
  "a:",
  '"a"',
  "'y'",
  '"null"',
  "__proto__",
  "<<",
];

const line = fc.record({
  step: fc.constantFrom(0, 0, 0, 0, 2, 2, 1, -2, -2, -1),
  dashes: fc.constantFrom("", "", "", "", "", "- ", "- ", "-   ", "- - "),
  key: fc.option(fc.constantFrom(...KEYS), { freq: 3 }),
  value: fc.constantFrom(...VALUES),
});

const lines = fc.tuple(
  fc.array(line, { minLength: 1, maxLength: 6 }),
  fc.constantFrom("\n", "\n", "\r\n"),
  fc.boolean(),
);

function textOf([parts, lineEnd, isEnded]) {
  let column = 2;
  const written = parts.map(({ step, dashes, key, value }) => {
    column = Math.max(0, column + step);
    return " ".repeat(column) + dashes + (key ? `${key}:${value && " "}` : "") + value;
  });
  return ["top:", ...written, ...(isEnded ? [""] : [])].join(lineEnd);
}

test("lines put together at random are read as the parser reads them, or left to it", () => {
  expect(shareRead(fc.sample(fc.noBias(lines), { seed: SEED, numRuns: 8000 }).map(textOf))).toBeGreaterThan(0.1);
});

test("so are documents with a slip", () => {
  expect(shareRead(slippedTexts(SEED, 3000))).toBeGreaterThan(0.1);
});

test("so is text that runs over several lines", () => {
  const part = fc.constantFrom(
    "\n",
    "\n  ",
    "\n  ",
    "\n   ",
    "\n    ",
    "\n ",
    " ",
    "a",
    "b c",
    "#",
    ":",
    "-",
    "'",
    '"',
  );
  const text = fc.tuple(fc.constantFrom("|", "|-", ">", "a", "'", '"', ""), fc.array(part, { maxLength: 8 }));
  const samples = fc.sample(fc.noBias(text), { seed: SEED, numRuns: 5000 });
  expect(shareRead(samples.map(([start, parts]) => `a: ${start}${parts.join("")}\nz: 1\n`))).toBeGreaterThan(0.1);
});

test("nothing that kubectl cannot parse is read", () => {
  expect(shareRead(UNPARSABLE.map(({ given }) => given))).toBe(0);
});

test("CRDs that are printed in block style are all read", () => {
  const names = readdirSync("crds").filter((name) => name.endsWith(".yaml"));
  expect(shareRead(names.map((name) => printYaml(parseIfSound(readFileSync(`crds/${name}`, "utf8")))))).toBe(1);
});
