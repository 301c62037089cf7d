import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isScalar } from "yaml";
import { printYaml } from "../../generator/yaml/print.ts";
import { skim, skimmedOffset } from "../../generator/yaml/skim.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { findEntry } from "../../generator/yaml/tree.ts";

function pathsIn(value, path = []) {
  const entries = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(typeof value === "object" ? (value ?? {}) : {});
  return [path, [...path, "unwritten"], ...entries.flatMap(([key, child]) => pathsIn(child, [...path, key]))];
}

/** Checks each offset that skimming gives against the syntax tree, and returns the share that it gives. */
function shareSkimmed(text) {
  const offsets = parseSource("a.yaml", text).documents.flatMap(({ text, value, tree }) => {
    const root = skim(text);
    return pathsIn(value).flatMap((path) =>
      ["key", "value"].map((part) => {
        const { key, node } = findEntry(tree, path, "kubectl");
        const hasScalar = isScalar(node) && node.range[1] > node.range[0];
        const want = (part === "value" && hasScalar ? node : (key ?? node))?.range[0] ?? 0;
        return { path, part, want, got: skimmedOffset(root, path, part) };
      }),
    );
  });
  const given = offsets.filter(({ got }) => got !== undefined);
  expect(given.filter(({ got, want }) => got !== want)).toEqual([]);
  return given.length / offsets.length;
}

test.each([
  "a:\n- b: 1\n  c:\n  - - x\n    - y\n- z\nd: 2",
  "---\n# note\na:   # note\n\n    b: 'x'\n    \"c d\": |\n      e: 1\n      - f\n    on: >-\n      g\n",
  "a: some\n  more text\nb:\n  next line\nc:\nd: ''\n",
  "a: &x\n  b: 1\nc: *x\nd:\n  <<: *x\n  e: !!str 2\n",
  "a: {b: 1,\n  c: [2]}\nd:\n  - {e: 1}\n  -\n    f: 1\n  - g h: 1\n    i: 2\n  - http://x\n  -\n",
  "a:\n  ? b\n  : 1\n  c: 2\nd:\n  e: 1\n  f g: 2\n  h: 3\n",
  "a:\r\n  - b: 1\r\n    c:\r\n  - |\r\n    d: 1\r\n",
  '{"a": {\n"b": 1}}',
  "--- {a: 1}\n--- # note\n  a: 1\n  1: b\n",
  "- a\n- b: 1\n",
])("skimming agrees with the syntax tree: %j", (text) => {
  shareSkimmed(text);
});

test.each(readdirSync("crds").filter((name) => name.endsWith(".yaml")))(
  "it places nearly all of %s in block style",
  (name) => {
    const text = readFileSync(`crds/${name}`, "utf8");
    shareSkimmed(text);
    expect(shareSkimmed(printYaml(parseSource(name, text).documents[0].value))).toBeGreaterThan(0.95);
  },
);
