import { expect, test } from "vitest";
import { parseConfig } from "../../generator/config/parse.ts";

const read = (text: string) => parseConfig("crdsmith.yaml", text);

function faultsOf(text: string) {
  try {
    return read(text).diagnostics;
  } catch (thrown) {
    return thrown.diagnostics;
  }
}

test.each(["1.30", '"1.30"', "v1.30", "1.30.3"])("kubernetes: %s", (given) => {
  expect(read(`kubernetes: ${given}`)).toMatchObject({ config: { kubernetes: { minor: 30 } }, diagnostics: [] });
});

test("a later version is judged as the latest, with a warning", () => {
  expect(read("kubernetes: 1.40")).toMatchObject({
    config: { kubernetes: { minor: 37 } },
    diagnostics: [{ severity: "warning", line: 1 }],
  });
});

test.each(["", "# nothing\n", "---\n...\n", "domains:\nrules:\n"])("%j is an empty config", (given) => {
  expect(read(given).config).toMatchObject({ kubernetes: { minor: 34 }, domains: [], rules: [] });
});

test("text stays as it was typed, and data stays data", () => {
  const { config } = read(`
domains: [{ name: a.io, labels: [on, 1.10, { name: n, values: [true, 007, no] }] }]
rules: [{ kinds: [K], path: ., rule: true }]
patches: [{ kinds: [K], path: a, set: { default: On, maximum: 1.50, nullable: true } }]`);
  expect(config.domains[0].labels).toMatchObject([
    { key: "a.io/on" },
    { key: "a.io/1.10" },
    { values: ["true", "007", "no"] },
  ]);
  expect(config.rules[0].rule).toEqual({ rule: "true" });
  expect(config.patches[0].set).toEqual({ default: "On", maximum: 1.5, nullable: true });
});

test("an entry's own keys win over merged ones", () => {
  const { config } = read("rules:\n  - &r { kinds: [K], path: a, rule: x }\n  - { rule: z, <<: *r }\n");
  expect(config.rules[1]).toMatchObject({ kinds: ["K"], rule: { rule: "z" } });
});

test.each([
  { given: "crds: x\ndomian: []", line: 2, want: 'unknown key "domian"; did you mean "domains"?' },
  { given: "domains:\n- name: a.io\n  labels:\n  - { name: x, exept: [] }", line: 4, want: 'did you mean "except"?' },
  { given: "output:\n  helm:\n    dir: x\n    befor: y", line: 4, want: 'did you mean "before"?' },
  { given: "domains:\n- name: a.io\n  match: sufix", line: 3, want: 'did you mean "suffix"?' },
  { given: "domains:\n- labels: []", line: 2, want: "domains[0].name is required" },
  { given: "fixtures: { a: b }", line: 1, want: "fixtures must be text or a list, but is a mapping" },
  { given: "- a", line: 1, want: "must be a mapping" },
  { given: "kubernetes: 1.29", line: 1, want: "1.30 or later" },
  { given: "kubernetes: 1.3", line: 1, want: "1.30 or later" },
  {
    given: "domains:\n- name: a.io\n  labels:\n  - x\n  - name: x",
    line: 5,
    want: 'duplicate label "a.io/x", first on line 4',
  },
  { given: "domains:\n- name: a.io\n  labels:\n  - my label!", line: 4, want: 'did you mean "my-label"?' },
  { given: "domains:\n- name: a.io\n  labels: [a.io/x]", line: 3, want: 'did you mean "x"?' },
  { given: "domains:\n- name: A.io/", line: 2, want: 'did you mean "a.io"?' },
  { given: "domains:\n- name: a.io\n- name: a.io", line: 3, want: "duplicate domain" },
  {
    given: "domains:\n- name: a.io\n  labels:\n  - { name: x, type: integer, values: [a] }",
    line: 4,
    want: "no integer",
  },
  { given: 'deniedLabels:\n- a"b', line: 2, want: 'did you mean "a-b"?' },
  { given: "targets:\n- { kind: K, path: a..b }", line: 2, want: "cannot read the path" },
  { given: "patches:\n- { kinds: [K], set: { a: 1 } }", line: 2, want: 'either "path"' },
  { given: "patches:\n- { kinds: [K], path: a }", line: 2, want: '"set", "append" or "remove"' },
  { given: "patches:\n- { kinds: [K], path: a, append: { enum: x } }", line: 2, want: "must be a list" },
  { given: "crds: a\n---\ncrds: b", line: 3, want: "one document" },
])("line $line: $want", ({ given, line, want }) => {
  expect(faultsOf(given)).toMatchObject([
    { severity: "error", file: "crdsmith.yaml", line, message: expect.stringContaining(want) },
  ]);
});
