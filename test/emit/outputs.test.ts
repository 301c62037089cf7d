import { createHash } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { crdNamesIn } from "../../generator/emit/crd-names.ts";
import { excessiveReleaseSize, RELEASE_LIMIT } from "../../generator/emit/helm-release.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { readTree } from "../support/cli.ts";
import { project, readData, SPEC, specOf, specWith, widgetCrd, widgetYaml } from "../support/widgets.ts";

const WIDGET = widgetYaml();
const GADGET = widgetYaml(undefined, "Gadget");
const OTHER = WIDGET.replaceAll("example.com", "other.org");
const CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n";
const FILES = { "crds/a.yaml": `# top\n---\n${WIDGET}---\n${GADGET}`, "crds/b.yaml": OTHER };

afterEach(() => vi.unstubAllEnvs());

/** The files under out/, and each diagnostic as "code line". A second run must find nothing to do. */
async function generated(config: string, files: Record<string, string> = FILES) {
  const { dir, run } = project(`crds: crds\n${config}`, files);
  const { diagnostics } = await run().catch((thrown) => thrown);
  if (!diagnostics.some(({ severity }) => severity === "error"))
    expect((await run(true)).diagnostics).toEqual(diagnostics);
  const out = Object.entries(readTree(dir)).flatMap(([path, text]) =>
    path.startsWith("out/") ? [[path.slice(4), text]] : [],
  );
  return {
    out: Object.fromEntries(out),
    said: diagnostics.map(({ code, line }) => `${code} ${line}`),
    tree: readTree(dir),
  };
}

test.each([
  { given: "", want: ["Widget", "Gadget", "Other"] },
  { given: "groups: [example.com],", want: ["Widget", "Gadget"] },
  { given: "groups: [other.org], kinds: [Widget],", want: ["Other"] },
  { given: "kinds: [Widget],", want: ["Widget", "Other"], warns: 3 },
])("a patch, a rule and a target with {$given} reach $want", async ({ given, want, warns = 0 }) => {
  const { out, said } = await generated(`output: { crds: { dir: out, name: $(kind).$(group).yaml } }
patches: [{ ${given} path: spec.size, set: { minimum: 1 } }]
rules: [{ ${given} path: spec.size, rule: self < 9 }]
targets: [{ ${given} path: spec.key }]
deniedLabels: [no]`);
  const names = {
    Widget: "Widget.example.com.yaml",
    Gadget: "Gadget.example.com.yaml",
    Other: "Widget.other.org.yaml",
  };
  for (const mark of ["minimum: 1", "self < 9", "is restricted"]) {
    expect(Object.keys(names).filter((name) => out[names[name]].includes(mark))).toEqual(want);
  }
  expect(said).toEqual(Array(warns).fill(expect.stringContaining("ambiguous-kind")));
});

test("with no selection, a CRD that lacks the path is passed over", async () => {
  const files = { "crds/w.yaml": WIDGET, "crds/g.yaml": widgetYaml({ v1: { type: "object" } }, "Gadget") };
  const { out, said } = await generated(
    "output: { crds: out }\npatches: [{ path: spec.size, set: { minimum: 1 } }]",
    files,
  );
  expect([said, out["g.yaml"], specOf(out["w.yaml"]).properties.size.minimum]).toEqual([[], files["crds/g.yaml"], 1]);
});

test.each([
  { given: "{ dir: out, name: all.yaml }", want: { "all.yaml": `${FILES["crds/a.yaml"]}---\n${OTHER}` } },
  { given: "{ dir: out, name: x-$(file).yml }", want: { "x-a.yml": FILES["crds/a.yaml"], "x-b.yml": OTHER } },
  { given: "{ dir: out, kinds: [Gadget] }", want: { "a.yaml": `# top\n---\n${GADGET}` } },
  {
    given: "{ dir: out, name: $(group)/$(singular).yaml, groups: [example.com] }",
    want: { "example.com/widget.yaml": `# top\n---\n${WIDGET}`, "example.com/gadget.yaml": `---\n${GADGET}` },
  },
  {
    given: "{ dir: out, name: $(plural).json, kinds: [Gadget] }",
    want: { "gadgets.json": `${JSON.stringify(readData(GADGET), null, 2)}\n` },
  },
])("output.crds: $given", async ({ given, want }) => {
  const { out, said } = await generated(`output: { crds: ${given} }`);
  expect({ out, said }).toEqual({ out: want, said: [] });
});

test("a bundle takes JSON, Lists, other line breaks and a missing last one", async () => {
  const files = {
    "crds/a.yaml": WIDGET.trimEnd(),
    "crds/b.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [readData(GADGET)] }),
    "crds/c.yaml": `\uFEFF${OTHER.replaceAll("\n", "\r\n")}`,
  };
  const { out } = await generated("output: { crds: { dir: out, name: all.yaml } }", files);
  expect(out).toEqual({ "all.yaml": [WIDGET, GADGET, OTHER].join("---\n") });
});

test("a bundle among the inputs is not read again, and leaves them as they are", async () => {
  const { tree, said } = await generated("output: { crds: { dir: crds, name: all.yaml, descriptions: false } }");
  expect(said).toEqual([]);
  expect(tree).toMatchObject({ ...FILES, "crds/all.yaml": expect.stringContaining("Gadget") });
});

test("in place, a CRD that the output does not select stays as it is", async () => {
  const { tree } = await generated(
    "output: { crds: { dir: crds, kinds: [Gadget] } }\npatches: [{ path: spec.size, set: { minimum: 1 } }]",
  );
  expect(tree["crds/a.yaml"]).toBe(
    `# top\n---\n${WIDGET}---\n${widgetYaml({ v1: specWith("size", { minimum: 1 }) }, "Gadget")}`,
  );
  expect(tree["crds/b.yaml"]).toBe(OTHER);
});

test("descriptions: false takes those lines alone, and no field or default of that name", async () => {
  const crd = (said: object) => {
    const field = {
      type: "object",
      ...said,
      default: { description: "d" },
      properties: { description: { type: "string", ...said } },
    };
    const made = widgetCrd({ v1: { ...SPEC, ...said, properties: { list: { type: "array", items: field } } } });
    made.spec.versions[0].additionalPrinterColumns = [{ ...said, name: "A", type: "string", jsonPath: ".a" }];
    return `# kept\n${printYaml(made)}`;
  };
  const { out } = await generated("output: { crds: { dir: out, descriptions: false } }", {
    "crds/w.yaml": crd({ description: "one\ntwo" }),
  });
  expect(out).toEqual({ "w.yaml": crd({}) });
});

test("an output's patch puts back a description that descriptions: false took", async () => {
  const { out } = await generated(
    "output: { crds: { dir: out, descriptions: false, patches: [{ path: spec.size, set: { description: mine } }] } }",
  );
  expect(specOf(out["b.yaml"]).properties.size.description).toBe("mine");
});

test.each([
  { given: "crds: [out, ./out]", want: [] },
  { given: "crds: [out, { dir: out }]", want: ["output-clash 2", "output-clash 2"] },
  { given: "crds: [out, { dir: out, groups: [other.org] }]", want: ["output-clash 2"] },
  { given: "helm: [{ dir: out }, { dir: out, groups: [other.org] }]", want: ["output-clash 2"] },
  { given: "crds: [{ dir: out, name: x.yaml }, out/x.yaml/more]", want: ["output-clash 2"] },
  { given: 'helm: { dir: out, name: "$(plural)/" }', want: ["bad-name 2"] },
  { given: 'crds: { dir: out, name: "$(plural.yaml" }', want: ["bad-name 2"] },
  { given: 'helm: { dir: out, name: "." }', want: ["bad-name 2"] },
])("paths that meet: $given", async ({ given, want }) => {
  expect((await generated(`output: { ${given} }`)).said).toEqual(want);
});

test("Helm text without quotes in the config is told to get them", async () => {
  const { run } = project("output:\n  helm:\n    dir: out\n    before: {{- if .Values.a }}\n");
  expect((await run().catch((thrown) => thrown)).diagnostics).toMatchObject([
    { line: 4, hint: expect.stringContaining("in quotes") },
  ]);
});

test("only a listed variable is filled in, once and as text", async () => {
  vi.stubEnv("VERSION", "1.10${OTHER}$&");
  vi.stubEnv("OTHER", "no");
  const { out, said } = await generated(`output: { crds: out }
ignore: [{ code: literal-template }]
variables: [VERSION]
patches: [{ at: metadata, set: { annotations: { a: "\${VERSION}", b: "\${OTHER}" } } }]`);
  expect(readData(out["b.yaml"]).metadata.annotations).toEqual({ a: "1.10${OTHER}$&", b: "${OTHER}" });
  expect(said).toEqual([]);
});

test("an output's patches and expressions are for it alone, and a wrapper that differs wraps each CRD", async () => {
  const { out, said } = await generated(`output:
  crds: out/plain
  helm:
    - dir: out/chart
      groups: [example.com]
      annotations: ""
      before: "{{- if .Values.$(plural) }}"
      after: "{{- end }}"
      patches: [{ kinds: [Gadget], at: spec, set: { conversion: { strategy: None } } }]
      expressions:
        - { at: "spec.versions[name=v1].served", value: "{{ .Values.$(kind) }}" }
        - { at: spec.conversion, before: "{{- if .C }}", after: "{{- end }}" }`);
  const served = (text: string, kind: string) => text.replace("served: true", `served: {{ .Values.${kind} }}`);
  const conversion = "  {{- if .C }}\n  conversion:\n    strategy: None\n  {{- end }}\n";
  expect(said).toEqual([]);
  expect(out).toEqual({
    "plain/a.yaml": FILES["crds/a.yaml"],
    "plain/b.yaml": OTHER,
    "chart/a.yaml":
      `# top\n{{- if .Values.widgets }}\n---\n${served(WIDGET, "Widget")}{{- end }}\n` +
      `{{- if .Values.gadgets }}\n---\n${served(GADGET, "Gadget")}${conversion}{{- end }}\n`,
  });
});

const helm = (more: string) => `output:\n  helm:\n    dir: out\n    ${more}`;
const named = (name: string) => `output:\n  crds:\n    - dir: out\n      name: ${name}`;

test.each([
  { given: named("all.json"), want: "bad-name 5" },
  { given: named("../x.yaml"), want: "bad-name 5" },
  { given: named("/x.yaml"), want: "bad-name 5" },
  { given: named("$(plural)"), want: "bad-name 5" },
  { given: named("$(file)/x.yaml"), files: { "crds/...yaml": WIDGET }, want: "bad-name 5" },
  { given: named("$(plurel).yaml"), want: "unknown-placeholder 5" },
  { given: `${named("x.yaml")}\n    - { dir: out, name: x.yaml }`, want: "output-clash 6" },
  { given: helm("name: x.json"), want: "bad-name 5" },
  { given: helm('before: "$(Kind)"'), want: "unknown-placeholder 5" },
  { given: helm("groups: [exampel.com]"), want: "unknown-group 5" },
  { given: helm("groups: [other.org]\n    kinds: [Gadget]"), want: "unknown-kind 6" },
  { given: helm("expressions: [{ at: spec.scop, value: x }]"), want: "unknown-path 5" },
  { given: helm("expressions: [{ at: spec.scope }]"), want: "config 5" },
  { given: helm("expressions: [{ at: metadata, value: x }]"), want: "bad-expression 5" },
  { given: helm("expressions: [{ at: spec, value: x }, { at: spec.scope, after: y }]"), want: "bad-expression 5" },
  {
    given: helm("patches: [{ kinds: [Gadget], at: spec, set: { scope: Nowhere } }]"),
    want: expect.stringMatching(/ 5$/),
  },
  {
    given: `${helm("")}\nvariables: [CRDSMITH_UNSET]\npatches: [{ path: spec, set: { title: "\${CRDSMITH_UNSET}" } }]`,
    want: "unset-variable 7",
  },
])("an error at its line, with nothing written: $given", async ({ given, files, want }) => {
  const { out, said } = await generated(given, files);
  expect({ out, said }).toEqual({ out: {}, said: [want] });
});

const LITERAL = 'patches: [{ path: spec, set: { title: "{{ .X }}" } }]';

test.each([
  { given: helm('annotations: "a: $(KUSTOMIZE_VAR)"'), want: [] },
  { given: LITERAL, want: ["literal-template 2"] },
  { given: `${LITERAL}\nignore: [{ code: literal-template, path: spec }]`, want: [] },
  {
    given: helm("groups: [other.org]\n    expressions: [{ kinds: [Gadget], at: spec.scope, value: x }]"),
    want: ["unused-edit 6"],
  },
  { given: named("x.yaml"), files: { "crds/w.yaml": `${CONFIG_MAP}---\n${WIDGET}` }, want: ["left-out 1"] },
  {
    given: `${named("x.yaml")}\nignore: [{ code: left-out }]`,
    files: { "crds/w.yaml": `${CONFIG_MAP}---\n${WIDGET}` },
    want: [],
  },
])("warnings for $given", async ({ given, files, want }) => {
  expect((await generated(given, files)).said).toEqual(want);
});

test.each([
  { given: "", want: ["release-too-large 3"] },
  { given: "descriptions: false", want: [] },
  { given: "\nignore: [{ code: release-too-large }]", want: [] },
])("a release of 450 kB of noise, with {$given}", async ({ given, want }) => {
  const description = createHash("shake256", { outputLength: 450_000 }).digest("base64");
  const { said } = await generated(helm(given), { "crds/w.yaml": widgetYaml({ v1: { ...SPEC, description } }) });
  expect(said).toEqual(want);
});

test("a release is too large from 95% of the limit, where it may still fit", async () => {
  const noise = (outputLength: number) => createHash("shake256", { outputLength }).digest("base64");
  const sizeOf = (bytes: number) => excessiveReleaseSize([{ template: undefined, rendered: noise(bytes) }]);
  expect(await sizeOf(725_000)).toBeUndefined();
  expect(await sizeOf(760_000)).toBeLessThan(RELEASE_LIMIT);
});

test.each([
  { given: FILES["crds/a.yaml"], want: ["widgets.example.com", "gadgets.example.com"] },
  { given: JSON.stringify(readData(WIDGET)), want: ["widgets.example.com"] },
  {
    given: `{{- /* a\n}} b */ -}}\n{{- if .X }}\n${WIDGET.replace("true", "{{ .Y }}")}{{- end }}\n`,
    want: ["widgets.example.com"],
  },
  { given: WIDGET.replace("widgets.example.com", '{{ include "n" . }}'), want: [""] },
  { given: `{{- if .X }}\n${WIDGET}---\n${CONFIG_MAP}{{- end }}\n`, want: undefined },
  { given: `{{ include "deployment" . }}\n---\n${WIDGET}`, want: undefined },
  { given: CONFIG_MAP, want: undefined },
  { given: "# notes\n", want: undefined },
])("the CRDs of a file or template: %#", ({ given, want }) => {
  expect(crdNamesIn(given)).toEqual(want);
});
