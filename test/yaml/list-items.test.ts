import { expect, test } from "vitest";
import { printYaml } from "../../generator/yaml/print.ts";
import { parseSource } from "../../generator/yaml/source.ts";

const items = ["a", "b", "c"].map((name) => ({ metadata: { name }, spec: { taints: [{ key: name }] } }));
const list = { items, kind: "List", filler: "x".repeat(200_000) };
const block = printYaml(list);
const PATHS = [[], ["metadata"], ["metadata", "name"], ["spec", "taints", 0, "key"], ["spec", "missing"]];

test.each([
  { name: "YAML", given: block },
  { name: "YAML as kubectl indents it", given: block.replace(/^ {2}/gm, "") },
  {
    name: "YAML with CRLF, comments and a dash alone",
    given: block.replaceAll("  - m", "  - # item\n    m").replaceAll("\n", "\r\n"),
  },
  {
    name: "YAML with items in braces",
    given: `items:\n${items.map((item) => `- ${JSON.stringify(item)}\n`).join("")}filler: ${list.filler}`,
  },
  { name: "JSON", given: JSON.stringify(list, null, 4) },
  { name: "JSON on one line", given: JSON.stringify(list) },
])("an item of a large list in $name is found where the whole tree has it", ({ given }) => {
  const [byItem, byTree] = [0, 1].map(() => parseSource("in.yaml", given).documents[0]);
  expect(byTree.tree.errors).toEqual([]);
  const positions = (document) =>
    [2, 0, 1, 3].flatMap((index) =>
      PATHS.map((path) => document.locate(["items", index, ...path])).map(({ line, column }) => [line, column]),
    );
  expect(positions(byItem)).toEqual(positions(byTree));
});
