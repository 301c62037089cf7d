import { expect, test } from "vitest";
import { cloneJson } from "../../generator/common/json.ts";
import { rewriteSource } from "../../generator/yaml/rewrite.ts";
import { parseSource } from "../../generator/yaml/source.ts";

function rewritten(text: string, edit: (value) => unknown) {
  const source = parseSource("f.yaml", text);
  const document = source.documents.at(-1);
  const value = cloneJson(document.value);
  edit(value);
  return rewriteSource(source, new Map([[document, value]]));
}

const rule = { message: "m", rule: "a ? b : c" };

test.each([
  {
    name: "a new list follows the file's indented lists",
    given: "l:\n    - 1\na:\n    b: 1 # why\n\n# next\nz: 1\n",
    edit: (v) => Object.assign(v.a, { r: [rule] }),
    want: 'l:\n    - 1\na:\n    b: 1 # why\n    r:\n        - message: m\n          rule: "a ? b : c"\n\n# next\nz: 1\n',
  },
  {
    name: "and its unindented ones, with its mark and line breaks",
    given: "\uFEFFl:\r\n- 1\r\na: |\r\n  text",
    edit: (v) => Object.assign(v, { r: ["yes"] }),
    want: '\uFEFFl:\r\n- 1\r\na: |\r\n  text\r\nr:\r\n- "yes"',
  },
  {
    name: "flow style stays flow style",
    given: "a: { b: [1], c: {} }\n",
    edit: (v) => [v.a.b.push("x, y"), Object.assign(v.a.c, { d: 1 })],
    want: 'a: { b: [1, "x, y"], c: {d: 1} }\n',
  },
  {
    name: "JSON stays JSON",
    given: '{\n\t"a": {\n\t\t"b": 9007199254740993\n\t}\n}\n',
    edit: (v) => Object.assign(v.a, { r: ["x"] }),
    want: '{\n\t"a": {\n\t\t"b": 9007199254740993,\n\t\t"r": [\n\t\t\t"x"\n\t\t]\n\t}\n}\n',
  },
  {
    name: "a changed scalar keeps its comment and its neighbours",
    given: "x: 1\n---\na:   'old'   # why\nb:   0644\n",
    edit: (v) => Object.assign(v, { a: "new" }),
    want: "x: 1\n---\na:   new   # why\nb:   0644\n",
  },
  {
    name: "removing an item's first key passes the dash on",
    given: "l:\n  - a: 1\n    b: 2\n  # kept\n  - gone\n  - c\n",
    edit: (v) => [delete v.l[0].a, v.l.splice(1, 1)],
    want: "l:\n  - b: 2\n  # kept\n  - c\n",
  },
  {
    name: "an edit of an anchor does not reach its alias",
    given: "a: &s\n  t: 1\nb: *s\n",
    edit: (v) => Object.assign(v.a, { u: 2 }),
    want: "a: &s\n  t: 1\n  u: 2\nb:\n  t: 1\n",
  },
  {
    name: "unless the alias gets the same edit",
    given: "a: &s\n  t: 1\nb: *s\n",
    edit: (v) => [Object.assign(v.a, { u: 2 }), Object.assign(v.b, { u: 2 })],
    want: "a: &s\n  t: 1\n  u: 2\nb: *s\n",
  },
  {
    name: "a merged key is overridden",
    given: "a: &s { t: 1, u: 1 }\nb:\n  <<: *s\n",
    edit: (v) => Object.assign(v.b, { t: 2 }),
    want: "a: &s { t: 1, u: 1 }\nb:\n  <<: *s\n  t: 2\n",
  },
  {
    name: "a merge is spelt out when one of its keys goes",
    given: "a: &s { t: 1, u: 1 }\nb:\n  <<: *s\n  v: 1\n",
    edit: (v) => delete v.b.t,
    want: "a: &s { t: 1, u: 1 }\nb:\n  v: 1\n  u: 1\n",
  },
  {
    name: "or when its source changes",
    given: "a: &s { t: 1 }\nb: { <<: *s }\n",
    edit: (v) => Object.assign(v.a, { u: 2 }),
    want: "a: &s { t: 1, u: 2 }\nb: { t: 1 }\n",
  },
  {
    name: "or when it overrides the key that changes",
    given: "a: &s { t: 1 }\nb:\n  t: 5\n  <<: *s\n",
    edit: (v) => Object.assign(v.b, { t: 2 }),
    want: "a: &s { t: 1 }\nb:\n  t: 2\n",
  },
  {
    name: "a value that ends in a no-break space is replaced whole",
    given: "a: x\u00a0\n",
    edit: (v) => Object.assign(v, { a: "z" }),
    want: "a: z\n",
  },
  {
    name: "kept blank lines survive the loss of the last line",
    given: "a: |+\n  x\n\nb: 1",
    edit: (v) => delete v.b,
    want: "a: |+\n  x\n\n",
  },
])("$name", ({ given, edit, want }) => expect(rewritten(given, edit)).toBe(want));

test("text that only kubectl can read is edited too", () => {
  expect(rewritten("a:\n  b: [\n1,\n2\n]\n", (v) => v.a.b.push(3))).toBe("a:\n  b: [\n1,\n2,\n3\n]\n");
});

test("an edit that would read otherwise is refused", () => {
  expect(() => rewritten("&k a: 1\nb: {*k : 2}\n", (v) => delete v.a)).toThrow(/cannot edit/);
});
