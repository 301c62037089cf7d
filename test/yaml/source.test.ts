import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDocument, stringify } from "yaml";
import { manifestsOf } from "../../generator/yaml/manifests.ts";
import { parseSource } from "../../generator/yaml/source.ts";

const values = (text: string) => manifestsOf(parseSource("f.yaml", text).documents).map(({ value }) => value);

function faultOf(text: string) {
  try {
    parseSource("f.yaml", text);
  } catch (thrown) {
    return thrown.diagnostics[0];
  }
}

describe("scalars read as kubectl 1.34 sends them", () => {
  test.each([
    { given: "[Yes, off, Y, N, tRue, 'on']", want: [true, false, true, false, "tRue", "on"] },
    { given: "[0755, 0O7, 08, 0X1F, 0B1, -0x1, 1__0, 1_, _1, 0x]", want: [493, 7, 8, 31, 1, -1, 10, 1, "_1", "0x"] },
    { given: "[1., +.5, ._5, .5_0, 1E3, 08.5, 1e400, -0.0]", want: [1, 0.5, "._5", 0.5, 1000, 8.5, "1e400", 0] },
    { given: "[9223372036854775807, 1e18, 18446744073709551615]", want: [2n ** 63n - 1n, 10n ** 18n, 2 ** 64] },
    { given: "[2001-12-14, 12:30, =, <<, NULL]", want: ["2001-12-14", "12:30", "=", "<<", null] },
    { given: "[!!str 1, !!float 1, !!int '3', !own bar, !!binary aGk=]", want: ["1", 1, 3, "bar", "hi"] },
    { given: "{ 0x10: a, off: b, '<<': c }", want: { 16: "a", false: "b", "<<": "c" } },
    {
      given: "[&x { a: 1, b: 2 }, { b: 3, <<: *x }]",
      want: [
        { a: 1, b: 2 },
        { a: 1, b: 2 },
      ],
    },
    { given: "{ <<: [{ a: 1 }, { a: 5, b: 5 }], <<: { c: 7 }, b: 2 }", want: { a: 1, b: 2, c: 7 } },
    { given: "{ <<: { 80: a }, 80: b }", want: { 80: "b" } },
    { given: "[\n1,\n2\n]", want: [1, 2] },
  ])("$given", ({ given, want }) => expect(values(`x: ${given}`)).toEqual([{ x: want }]));
});

describe("files as people save them", () => {
  const both = [{ a: 1 }, { b: 2 }];
  test.each([
    "\uFEFFa: 1\n---\nb: 2\n",
    "a: 1\r\n---\r\nb: 2",
    "---\n# nothing\n---\n\n---\na: 1\n--- # two\nb: 2\n---\n",
    "a: 1\n...\n---\nb: 2\n...\n",
    "a: 1\n...\nb: 2\n",
    "%YAML 1.1\n---\na: 1\n...\n%YAML 1.1\n---\nb: 2\n",
    '{\n\t"a": 1\n}\n{"b":2}',
    '{"a":1}{"b":2}',
    '{"kind": "List", "items": [{"a": 1}, {"kind": "WidgetList", "items": [{"b": 2}]}]}',
  ])("%j", (text) => expect(values(text)).toEqual(both));

  test("a marker or a brace inside a value splits nothing", () => {
    expect(values('a: |\n  ---\n  x\n---\n{"b": "} {", "c": {}}')).toEqual([{ a: "---\nx\n" }, { b: "} {", c: {} }]);
  });

  test("__proto__ is a key like any other", () => {
    const [value] = values("__proto__: { polluted: 1 }\n<<: { constructor: 2 }");
    expect(Object.entries(value)).toEqual([
      ["__proto__", { polluted: 1 }],
      ["constructor", 2],
    ]);
  });
});

describe("faults name their line and cause", () => {
  const bomb = Array.from({ length: 12 }, (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`);
  test.each([
    { given: "a: 1\n---\nb: 1\nb: 2\n", code: "duplicate-key", line: 4 },
    { given: '{\n"b": 1,\n"b": 2}', code: "duplicate-key", line: 3 },
    { given: "a:\n\tb: 1\n\tc: 2\n", code: "tab-indentation", line: 2 },
    { given: "a:\n\tb: 1\n", code: "tab-indentation", line: 2 },
    { given: "a:\n  b: 1\n\tc: 2\n", code: "tab-indentation", line: 3 },
    { given: "a:\n  {{- with .Values.x }}\n  b: 1\n  {{- end }}\n", code: "helm-template", line: 2 },
    { given: "{{- if .Values.crds }}\na: 1\n{{- end }}\n", code: "helm-template", line: 1 },
    { given: "a: 1\nname: {{ .Release.Name }}\n", code: "helm-template", line: 2 },
    { given: 'a: 1\nb: {{ include "x" . | quote }}-y\n', code: "helm-template", line: 2 },
    { given: "a: 1\r---\rb: 2\r", code: "line-endings", line: 1 },
    { given: "a: 1\nb: .inf\n", code: "yaml-syntax", line: 2 },
    { given: "a: 1\nb: *missing\n", code: "yaml-syntax", line: 2 },
    { given: "a: 1\nb: { <<: 3 }\n", code: "yaml-syntax", line: 2 },
    { given: `a: ${"[".repeat(100_000)}`, code: "limit-exceeded", line: 1 },
    { given: "a: &a [*a]\n", code: "limit-exceeded", line: 1 },
    { given: ["l0: &l0 x", ...bomb].join("\n"), code: "limit-exceeded", line: 8 },
  ])("$code at $line", ({ given, code, line }) => expect(faultOf(given)).toMatchObject({ code, line, file: "f.yaml" }));
});

test("the documents of a file share the limit on aliases", () => {
  const document = `a: &a [${"x,".repeat(999)}]\nb: [${"*a,".repeat(600)}]\n`;
  expect(faultOf(document)).toBeUndefined();
  expect(faultOf(`${document}---\n${document}`)).toMatchObject({ code: "limit-exceeded", line: 5 });
});

test("millions of escapes or comments overflow no stack", () => {
  const text = '"}{'.repeat(3_000_000);
  expect(values(JSON.stringify({ text }))[0].text === text).toBe(true);
  expect(values(`${"# c\n".repeat(3_000_000)}---\na: 1`)).toEqual([{ a: 1 }]);
});

test("a no-break space is named", () => {
  expect(faultOf("a: 1\nb:\u00a02\nc: 3\n")).toMatchObject({
    line: 2,
    column: 3,
    message: expect.stringContaining("no-break"),
  });
});

test.each([
  { path: ["a", "b"], want: [4, 6] },
  { path: ["a", "b"], part: "key", want: [4, 3] },
  { path: ["a", "list", 1], want: [5, 13] },
  { path: ["a", "absent", 3], want: [3, 1] },
  { path: ["c", "b"], want: [4, 6] },
  { path: ["true"], want: [7, 5] },
])("$path is at $want", ({ path, part, want }) => {
  const text = "\uFEFFfirst: 1\r\n---\r\na: &a\r\n  b: 1\r\n  list: [x, z]\r\nc: { <<: *a }\r\non: 2\r\n";
  const { line, column } = parseSource("f.yaml", text).documents[1].locate(path, part);
  expect([line, column]).toEqual(want);
});

test("the yaml package reads what it prints as the reader does", () => {
  const options = fc.record({ collectionStyle: fc.constantFrom("block", "flow"), lineWidth: fc.constantFrom(20, 80) });
  // The printer leaves these two unquoted, and so does not write what it was given.
  const text = fc.stringMatching(/^[!-~]([ -~\n]{0,30}[!-~])?$/).filter((one) => !/^<<$|[-?:]\n/.test(one));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.array(tie("value")),
      fc.dictionary(text, tie("value")),
    ),
  }));
  fc.assert(
    fc.property(value, options, (data, style) => {
      const printed = stringify({ data }, { ...style, compat: "yaml-1.1" });
      const document = parseDocument(printed);
      fc.pre(document.errors.length === 0);
      expect(parseSource("f.yaml", printed, "config").documents[0].value).toEqual(document.toJS());
      // In brackets, kubectl takes a ? for the mark of a key.
      if (style.collectionStyle === "block") expect(values(printed)).toEqual([document.toJS()]);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("text after ... is named as such, whichever line break parts them", () => {
  for (const gap of [" ", "\u2029"]) {
    expect(() => parseSource("a.yaml", `a: 1\n...${gap}b\n`)).toThrow("the document has ended before this");
  }
});

test("a simple line reads as it does with a space at its end, which takes it the long way", () => {
  const line = fc
    .tuple(
      fc.constantFrom("", "", " ", "  ", "    "),
      fc.constantFrom("", "", "- ", "- - ", "-  ", "? "),
      fc.constantFrom("a:", "b:", "c: v", "d: w x", "y: 1", "e:  no", "f: [g,", "h]", "i", "j:k", "l: m: n"),
    )
    .map((parts) => parts.join(""));
  const read = (text: string) => {
    const fault = faultOf(text);
    if (fault) return [fault.message, fault.line, fault.column];
    const [document] = parseSource("f.yaml", text).documents;
    const places = [...document.tree.root.walk()].flatMap(({ start, end }) => [start, end]);
    return [document.value, places.map((at) => document.locateOffset(at)).map(({ line, column }) => [line, column])];
  };
  fc.assert(
    fc.property(fc.array(line, { minLength: 2, maxLength: 4 }), fc.constantFrom("\n", "\r\n"), (lines, end) => {
      expect(read(lines.join(end))).toEqual(read(lines.join(`  ${end}`)));
    }),
    { seed: 1, numRuns: 5000 },
  );
});
