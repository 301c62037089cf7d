import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { withValueAt } from "../../generator/common/json.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { HELM_INPUTS, LABEL_SNIPPETS } from "../emit/helm-inputs.ts";
import { program } from "../support/programs.ts";
import { project, widgetCrd } from "../support/widgets.ts";

const CHART = { "chart/Chart.yaml": "apiVersion: v2\nname: crds\nversion: 1.0.0\n" };

const manifestsIn = (text: string) =>
  parseSource("f", text)
    .documents.flatMap(({ value }) => value ?? [])
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));

async function chartOf(helm: object, files: Record<string, string>) {
  const config = stringify({ crds: "crds", output: { helm: { dir: "chart/templates", ...helm } } });
  const { dir, run } = project(config, { ...CHART, ...files });
  expect((await run()).diagnostics).toEqual([]);
  const options = { cwd: dir, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return (...args: string[]) => manifestsIn(execFileSync(program("helm"), ["template", "chart", ...args], options));
}

test.each(Object.entries(HELM_INPUTS))("Helm renders the CRD again: %s", async (_, { name, text, crd }) => {
  const expressions = [
    { at: "spec.names.plural", value: "{{ .Values.plural }}" },
    { at: "spec.versions[].name", before: "{{- if .Values.plural }}", after: "{{- end }}" },
  ];
  const render = await chartOf({ expressions }, { [`crds/${name}`]: text });
  const annotations = { ...crd.metadata.annotations, added: "here" };
  expect(render("--set", "additionalAnnotations.added=here,plural=widgets")).toEqual([
    { ...crd, metadata: { ...crd.metadata, annotations } },
  ]);
});

// The reader refuses a key that is there twice.
test.each(Object.entries(LABEL_SNIPPETS))("Helm renders a label once that comes from %s", async (way, helm) => {
  const crd = widgetCrd();
  const own = { labels: { first: "a", team: "upstream" }, annotations: { note: "two\nlines\n", by: "upstream" } };
  const render = await chartOf(helm, {
    "crds/w.yaml": stringify({ ...crd, metadata: { ...crd.metadata, ...own } }),
    "chart/templates/_helpers.tpl": '{{ define "labels" }}{{ with .Values.name }}team: {{ . }}{{ end }}{{ end }}',
    "chart/values.yaml": "unrelated: 1\n",
  });
  const [{ metadata }] = render("--set", "name=mine,labels.team=mine,additionalAnnotations.by=me");
  expect(metadata.labels).toEqual({ first: "a", team: "mine" });
  expect(metadata.annotations).toEqual({ ...own.annotations, ...(!("annotations" in helm) && { by: "me" }) });
  if (!/fixed|quoted/.test(way)) expect(render()[0].metadata).toMatchObject(own);
});

const AWKWARD = ["<no value>", "<no", " value>", "{{", "}}", "{", "{{- .X -}}", "{{/*", "`", '"', "'", "\\", "$(kind)"];
const LAYOUT = ["\n", "\n\n", " ", "\t", "\u00a0", "\u3000", "---", "\n---\n", "#", ": ", "- ", "%", "é", "a", "word"];
const awkwardText = fc.string({ unit: fc.constantFrom(...AWKWARD, ...LAYOUT), minLength: 1, maxLength: 7 });
const FILE_NAMES = [
  "w#.yaml",
  "_w#.yaml",
  ".w#.yaml",
  "__#.yml",
  "w #.yaml",
  "w#.json",
  "{{#}}.yaml",
  "#NOTES.txt.yaml",
];
const sample = fc.record({
  texts: fc.array(awkwardText, { minLength: 5, maxLength: 5 }),
  file: fc.constantFrom(...FILE_NAMES),
  head: fc.constantFrom("", "---\n", "# {{ x }} <no value>\n---\n", "--- # here\n"),
  style: fc.record({
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 30),
    defaultStringType: fc.constantFrom(
      "PLAIN",
      "PLAIN",
      "QUOTE_SINGLE",
      "QUOTE_DOUBLE",
      "BLOCK_LITERAL",
      "BLOCK_FOLDED",
    ),
    defaultKeyType: fc.constant("PLAIN"),
    collectionStyle: fc.constantFrom("any", "any", "any", "flow"),
  }),
  lineBreak: fc.constantFrom("\n", "\n", "\r\n"),
});

/** Awkward text as an annotation, a key and a default, on both sides of an expression, and as the file's last value. */
function awkwardFile({ texts: [a, b, c, d, e], file, head, style, lineBreak }, index: number) {
  const properties = {
    [`k${a}`]: { type: "string", default: b },
    wrapped: { type: "string", description: c },
    last: { type: "string", description: d },
  };
  const plain = widgetCrd({ v1: { type: "object", properties } }, `Widget${index}`);
  const crd = withValueAt(plain, ["metadata", "annotations"], { note: e });
  const text = file.endsWith(".json") ? JSON.stringify(crd) : head + stringify(crd, { ...style, version: "1.1" });
  return [`crds/${file.replace("#", String(index))}`, text.replaceAll("\n", lineBreak)];
}

/** The `yaml` package writes a few of these texts in a way that kubectl does not read. */
function isReadable(text: string) {
  try {
    return parseSource("f", text).documents.every(({ kubectlError }) => !kubectlError);
  } catch {
    return false;
  }
}

const WRAPPED = "spec.versions[].schema.openAPIV3Schema.properties.spec.properties.wrapped";
const ON = { before: "{{- if .Release.Name }}", after: "{{- end }}" };

test.each([
  { given: "the defaults", helm: {} },
  { given: "wrappers", helm: { ...ON, expressions: [{ at: WRAPPED, ...ON }] } },
  {
    given: "wrappers that do not trim",
    helm: { expressions: [{ at: WRAPPED, before: "{{ if true }}", after: "{{ end }}" }] },
  },
  { given: "one file", helm: { name: "_all.yaml", before: '{{- if ne "$(kind)" "" }}', after: "{{- end }}" } },
])("whatever their text and file names, Helm renders the CRDs with $given", async ({ helm }) => {
  const made = fc.sample(sample, { seed: 12, numRuns: 300 }).map(awkwardFile);
  const files = Object.fromEntries(made.filter(([, text]) => isReadable(text)));
  const wanted = Object.values(files)
    .flatMap(manifestsIn)
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  expect(wanted.length).toBeGreaterThan(250);
  expect((await chartOf(helm, files))()).toEqual(wanted);
});
