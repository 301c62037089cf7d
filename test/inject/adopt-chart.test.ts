import { join } from "node:path";
import { expect, test } from "vitest";
import { init } from "../../generator/commands/init/index.ts";
import { generate } from "../../generator/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { readTree, tempProject } from "../support/cli.ts";
import { RULES, specWith, widgetYaml } from "../support/widgets.ts";

const WIDGET = widgetYaml();
const GADGET = widgetYaml(undefined, "Gadget");
const inOther = (text: string) => text.replaceAll("example.com", "other.org");
const withSize = (more: object, kind?: string) => widgetYaml({ v1: specWith("size", more) }, kind);

/** `init` on the folders crds/ and chart/, with base/ if there is one, and then `generate`, forced if `init` says so. */
async function move(files: Record<string, string>) {
  const dir = tempProject(files);
  const folders = (...names: string[]) =>
    names.filter((name) => Object.keys(files).some((file) => file.startsWith(name))).map((name) => join(dir, name));
  const config = join(dir, "crdsmith.yaml");
  const { written, ...said } = await init(nodeHost, folders("crds", "chart"), { base: folders("base"), config });
  const diagnostics = said.diagnostics.filter(({ code }) => code !== "needs-force");
  const force = diagnostics.length < said.diagnostics.length;
  if (force) expect((await generate({ config })).diagnostics).toMatchObject([{ code: "foreign-file" }]);
  expect((await generate({ config, force })).diagnostics).toEqual([]);
  return { written, diagnostics, codes: diagnostics.map(({ code }) => code), after: readTree(dir) };
}

test("a kind that is not unique gets its group, and an edit that every CRD has is one patch", async () => {
  const files = {
    "base/a.yaml": WIDGET,
    "base/b.yaml": inOther(WIDGET),
    "base/c.yaml": GADGET,
    "crds/a.yaml": withSize({ minimum: 1, maximum: 5 }),
    "crds/b.yaml": inOther(withSize({ minimum: 1 })),
    "crds/c.yaml": withSize({ minimum: 1 }, "Gadget"),
  };
  const { written, codes, after } = await move(files);
  expect(written.patches).toEqual([
    { path: "spec.size", set: { minimum: 1 } },
    { groups: ["example.com"], kinds: ["Widget"], path: "spec.size", set: { maximum: 5 } },
  ]);
  expect(codes).toEqual([]);
  expect(after).toMatchObject(files);
});

test("a label rule in one of two kinds of a name stays there", async () => {
  const rule = { message: 'label "k" is restricted', rule: 'self != "k"' };
  const files = {
    "crds/a.yaml": widgetYaml({ v1: specWith("key", { [RULES]: [rule] }) }),
    "crds/b.yaml": inOther(WIDGET),
  };
  const { written, after } = await move(files);
  expect(written.targets).toEqual([{ groups: ["example.com"], kind: "Widget", path: "spec.key" }]);
  expect(after).toMatchObject(files);
});

test("a node's last rule can be taken away", async () => {
  const { codes, after } = await move({
    "base/w.yaml": withSize({ [RULES]: [{ rule: "self > 1" }] }),
    "crds/w.yaml": WIDGET,
  });
  expect([codes, after["crds/w.yaml"]]).toEqual([[], WIDGET]);
});

test("it says where its config does not give back the input", async () => {
  const [theirs, ours] = [{ rule: "self > 1" }, { rule: "self < 9" }];
  const { diagnostics } = await move({
    "base/w.yaml": withSize({ [RULES]: [theirs] }),
    "crds/w.yaml": withSize({ [RULES]: [ours, theirs] }),
  });
  expect(diagnostics).toMatchObject([
    { code: "not-expressed", field: "spec.size", message: expect.stringContaining("order") },
  ]);
});

test("moved CRDs are one warning, with the name that would keep them", async () => {
  const { diagnostics } = await move({
    "base/a.yaml": WIDGET,
    "base/b.yaml": GADGET,
    "crds/crd-widgets.yaml": WIDGET,
    "crds/crd-gadgets.yaml": GADGET,
  });
  expect(diagnostics).toMatchObject([{ code: "moved-crd", hint: expect.stringContaining("crd-$(plural).yaml") }]);
});

const inMetadata = (crd: string, lines: string) => crd.replace("metadata:\n", `metadata:\n${lines}`);
const wrapped = (crd: string, condition: string) => `{{- if ${condition} }}\n${crd}{{- end }}\n`;
const DEFAULT_BLOCK =
  "  annotations:\n    {{- with .Values.additionalAnnotations }}\n      {{- toYaml . | nindent 4 }}\n    {{- end }}\n";
const LABELS = '  labels:\n    {{- include "labels" . | nindent 4 }}\n';
const CONVERSION = `  {{- if .Values.convert }}
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: '{{ .Release.Name }}-hook'
          namespace: {{ .Release.Namespace }}
      conversionReviewVersions:
        - v1
  {{- end }}
`;
const DIR = "chart/templates";

test.each([
  { given: { "w.yaml": inMetadata(WIDGET, DEFAULT_BLOCK), "g.yaml": inMetadata(GADGET, DEFAULT_BLOCK) }, want: DIR },
  {
    given: {
      "crd-widget.yaml": wrapped(inMetadata(WIDGET, LABELS), ".Values.widgets"),
      "crd-gadget.yaml": wrapped(inMetadata(GADGET, LABELS), ".Values.gadgets"),
      "service.yaml": "kind: Service\n{{- if .X }}\nspec: {}\n{{- end }}\n",
    },
    want: { name: "crd-$(singular).yaml", before: "{{- if .Values.$(plural) }}", after: "{{- end }}", annotations: "" },
  },
  { given: { "all.yaml": wrapped(`${GADGET}---\n${WIDGET}`, ".Values.on") }, want: { name: "all.yaml" } },
  {
    given: { "all.yaml": wrapped(GADGET, ".Values.Gadget") + wrapped(`---\n${WIDGET}`, ".Values.Widget") },
    want: { before: "{{- if .Values.$(kind) }}" },
  },
  {
    given: { "w.yaml": WIDGET.replace("served: true", "served: {{ .Values.serve }}") + CONVERSION },
    want: {
      kinds: ["Widget"],
      expressions: expect.arrayContaining([{ at: "spec.versions[name=v1].served", value: "{{ .Values.serve }}" }]),
    },
  },
  {
    given: { "w.yaml": wrapped(WIDGET, ".A"), "g.yaml": wrapped(GADGET, ".B") },
    want: [{ kinds: ["Gadget"] }, { kinds: ["Widget"] }],
  },
])("a chart's templates come back byte for byte: %#", async ({ given, want }) => {
  const templates = Object.fromEntries(Object.entries(given).map(([name, text]) => [`${DIR}/${name}`, text]));
  const { written, diagnostics, after } = await move({ "crds/g.yaml": GADGET, "crds/w.yaml": WIDGET, ...templates });
  expect({ diagnostics, written }).toMatchObject({
    diagnostics: [],
    written: { crds: "crds", output: { helm: want } },
  });
  expect(after).toMatchObject(templates);
});

test.each([
  WIDGET.replace(
    "  scope: Namespaced\n",
    "  {{- if .A }}\n  scope: Namespaced\n  {{- else }}\n  scope: Cluster\n  {{- end }}\n",
  ),
  WIDGET.replace("  scope:", "  {{ .Key }}:"),
  wrapped(inOther(WIDGET), ".A"),
])("a template that it cannot write is named and left: %#", async (text) => {
  const { written, codes, after } = await move({ "crds/w.yaml": WIDGET, [`${DIR}/w.yaml`]: text });
  expect([written.output, codes, after[`${DIR}/w.yaml`]]).toEqual([{ crds: "crds" }, ["not-expressed"], text]);
});

test.each([
  { given: '  labels: {{- include "l" . | nindent 4 }}\n', want: { expressions: [{ at: "metadata.labels" }] } },
  {
    given: "  {{- with .Values.a }}\n  annotations:\n{{ toYaml . | indent 4 }}\n  {{- end }}\n",
    want: { annotations: "{{- toYaml . | nindent 4 }}", expressions: [{ before: "{{- with .Values.a }}" }] },
  },
])("other ways to template metadata: $given", async ({ given, want }) => {
  const { written, codes } = await move({ "crds/w.yaml": WIDGET, [`${DIR}/w.yaml`]: inMetadata(WIDGET, given) });
  expect({ codes, written }).toMatchObject({ codes: [], written: { output: { helm: want } } });
});

test("a value that a YAML printer folded inside an action is read as one line", async () => {
  const given = inMetadata(WIDGET, `  annotations:\n    ca: '{{ include "name"\n      . }}-cert'\n`);
  const { codes, after } = await move({ "crds/w.yaml": WIDGET, [`${DIR}/w.yaml`]: given });
  expect([codes, after[`${DIR}/w.yaml`]]).toEqual([[], given.replace("\n      . }}", " . }}")]);
});

test.each([
  { name: "that its input has", more: "", want: [] },
  { name: "of its own", more: "data: { mine: x }\n", want: ["not-expressed"] },
])("a template with a manifest $name beside the CRD gives $want", async ({ more, want }) => {
  const bundle = `${WIDGET}---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n`;
  const given = wrapped(bundle + more, ".Values.on");
  const { written, codes, after } = await move({ "crds/w.yaml": bundle, [`${DIR}/w.yaml`]: given });
  expect([codes, "helm" in written.output, after[`${DIR}/w.yaml`]]).toEqual([want, want.length === 0, given]);
});

test("a template that keeps only its printer columns' descriptions is slim, with one patch", async () => {
  const columns = "      additionalPrinterColumns: [{ name: A, type: string, jsonPath: .a, description: kept }]\n";
  const withColumns = (crd: string) => crd.replace(/^ +served: true\n/m, (line) => line + columns);
  const full = withSize({ description: "x" }).replace(/^( +)openAPIV3Schema:\n/m, "$&$1  description: root\n");
  const { written, codes } = await move({
    "crds/w.yaml": withColumns(full),
    [`${DIR}/w.yaml`]: wrapped(withColumns(WIDGET), ".Values.on"),
  });
  expect([codes, written.output.helm]).toMatchObject([[], { descriptions: false, patches: [{}] }]);
});
