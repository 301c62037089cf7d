import { expect, test } from "vitest";
import { addIgnores } from "../../generator/config/add-ignores.ts";
import { parseConfig } from "../../generator/config/parse.ts";

const ENTRY = { code: "breaking-change", kinds: ["Widget"], reason: "ok" };
const BLOCK = "  - code: breaking-change\n    kinds: [Widget]\n    reason: ok\n";
const FLOW = "{code: breaking-change, kinds: [Widget], reason: ok}";
const OTHER = "{ code: unknown-change }";

test.each([
  ["no text", "", `ignore:\n${BLOCK}`],
  ["only a comment", "# later", `# later\nignore:\n${BLOCK}`],
  ["only a marker", "---\n", `---\nignore:\n${BLOCK}`],
  ["no last line break", "kubernetes: 1.30", `kubernetes: 1.30\nignore:\n${BLOCK}`],
  ["a line out of use", "crds:\n  - a\n  # - b\n", `crds:\n  - a\n  # - b\nignore:\n${BLOCK}`],
  ["an end marker", "crds: a\n...\n", `crds: a\nignore:\n${BLOCK}...\n`],
  ["an empty key", "ignore: # none\ncrds: no\n", `ignore: # none\n${BLOCK}crds: no\n`],
  ["a null", "ignore: ~\n", `ignore:\n${BLOCK}`],
  ["an empty list", "ignore: []  # none\n", `ignore:  # none\n${BLOCK}`],
  ["a mark and CRLF", "\uFEFFcrds: a\r\n", `\uFEFFcrds: a\nignore:\n${BLOCK}`.replaceAll("\n", "\r\n")],
  ["unindented lists", "crds:\n- a\n", `crds:\n- a\nignore:\n${BLOCK.replace(/^ {2}/gm, "")}`],
  [
    "anchors",
    `ignore:\n  - &a ${OTHER} # why\n  - <<: *a\n    reason: |\n      two\n      lines\n\n# Input\ncrds: a\n`,
    `ignore:\n  - &a ${OTHER} # why\n  - <<: *a\n    reason: |\n      two\n      lines\n${BLOCK}\n# Input\ncrds: a\n`,
  ],
  ["a flow list", `ignore: [${OTHER}] # why\n`, `ignore: [${OTHER}, ${FLOW}] # why\n`],
  ["a flow config", "{ crds: a }\n", `{ crds: a, ignore: [${FLOW}] }\n`],
  ["a comment in brackets", `ignore: [\n  ${OTHER} # why\n]\n`, `ignore: [\n  ${OTHER}, # why\n  ${FLOW},\n]\n`],
  ["a last comma", `ignore: [\n  ${OTHER}, # why\n]\n`, `ignore: [\n  ${OTHER}, # why\n  ${FLOW},\n]\n`],
])("%s", (_, text, want) => {
  expect(addIgnores("crdsmith.yaml", text, [ENTRY])).toBe(want);
});

test.each(["", "{}", '{"crds": "a"}', '{\n\t"ignore": []\n}\n', '{\n  "ignore": null\n}'])("%j stays JSON", (text) => {
  expect(JSON.parse(addIgnores("crdsmith.json", text, [ENTRY])).ignore).toEqual([ENTRY]);
});

test.each(["1.30", "no", "null", "a: b # c", "two\nlines\n", "{{ .x }}", "'\"\\", "*a", " ${A} ", "]"])(
  "the reason %j stays text",
  (reason) => {
    for (const text of ["", "{}"]) {
      const [entry] = parseConfig("c.yaml", addIgnores("c.yaml", text, [{ ...ENTRY, reason }])).config.ignore;
      expect(entry.reason).toBe(reason);
    }
  },
);

test("an edit that would lose an alias is refused, with the entries to add", () => {
  expect(() => addIgnores("c.yaml", "rules: &none []\nignore: *none\n", [ENTRY])).toThrow(
    expect.objectContaining({
      diagnostics: [expect.objectContaining({ hint: expect.stringContaining("reason: ok") })],
    }),
  );
});
