import { expect, it } from "vitest";
import { manifestsOf } from "../../generator/yaml/manifests.ts";
import { kubectlErrors, parseSource } from "../../generator/yaml/source.ts";
import { HEAD, PARSABLE, UNPARSABLE, UNREADABLE } from "./kubectl-probes.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");

it.each(UNPARSABLE)("says why kubectl cannot parse it: $want", ({ given, want }) => {
  for (const text of [given, crlf(given)]) {
    expect(kubectlErrors([parseSource("a.yaml", text)])).toMatchObject([
      { severity: "error", code: "kubectl-syntax", message: expect.stringContaining(want) },
    ]);
  }
});

it.each(UNREADABLE)("says why it cannot read it: $want", ({ given, want }) => {
  for (const text of [given, crlf(given)]) expect(() => parseSource("a.yaml", text)).toThrow(want);
});

it.each(PARSABLE)("reads $want as kubectl does", ({ given, want }) => {
  for (const text of [given, crlf(given)]) {
    const source = parseSource("a.yaml", text);
    expect([manifestsOf(source.documents)[0].value.a, kubectlErrors([source])]).toEqual([want, []]);
  }
});

it("points at the character, in a later document too", () => {
  const source = parseSource("a.yaml", `${HEAD}---\n${HEAD}a: [b?]\n`);
  expect(kubectlErrors([source])).toMatchObject([{ file: "a.yaml", line: 8, column: 6 }]);
});

it("does not hold the config to kubectl's limits", () => {
  expect(kubectlErrors([parseSource("crdsmith.yaml", "a: [b?]\n", "config")])).toEqual([]);
});

it.each([
  { given: "kind: WidgetList\nitems: [{}]", want: { apiVersion: "a/v1", kind: "Widget" } },
  { given: "kind: WidgetList\nitems: [{kind: Other}]", want: { kind: "Other" } },
  { given: "kind: List\nitems: [{}]", want: {} },
])("gives an item its list's type only if it has none: $given", ({ given, want }) => {
  const [item] = manifestsOf(parseSource("a.yaml", `apiVersion: a/v1\n${given}`).documents);
  expect(item.value).toEqual(want);
});
