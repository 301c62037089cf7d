import { expect, test } from "vitest";
import { stringify } from "yaml";
import { manifestsOf } from "../../generator/yaml/manifests.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { project, widgetYaml } from "../support/widgets.ts";
import { HELM_CRD, HELM_INPUTS } from "./helm-inputs.ts";

const CONFIG = "crds: crds\noutput: { helm: helm }\n";
const BLOCK =
  /\r?\n {4}\{\{- with \.Values\.additionalAnnotations \}\}\s+\{\{- toYaml \. \| nindent 4 \}\}\s+\{\{- end \}\}/g;
const GUARDS = / {4}\{\{- (?:.*\$givenAnnotations.*|end) \}\}\r?\n/g;

test.each(Object.entries(HELM_INPUTS))(
  "%s: the block is in the annotations, and all else is text",
  async (_, { name, text, crd }) => {
    const { run, read } = project(CONFIG, { [`crds/${name}`]: text });
    expect((await run()).diagnostics).toEqual([]);
    const filled = read("helm/w.yaml").replace(BLOCK, "\n    added: here").replace(GUARDS, "");
    expect(filled.replace(/\{\{ "\{+" \}\}/g, "")).not.toContain("{{");
    const [rendered] = manifestsOf(parseSource("f", filled.replace(/\{\{ "(\{+)" \}\}/g, "$1")).documents);
    expect(rendered.value).toEqual({
      ...crd,
      metadata: { ...crd.metadata, annotations: { ...crd.metadata.annotations, added: "here" } },
    });
  },
);

test("the user's own snippets go where they belong", async () => {
  const helm = {
    dir: "helm",
    annotations: "a: {{ .A }}\nb: c\n",
    labels: "l: {{ .L }}",
    before: "{{- if .On }}",
    after: "{{- end }}",
  };
  const { run, read } = project(stringify({ crds: "crds", output: { helm } }));
  await run();
  const metadata = "metadata:\n  annotations:\n    a: {{ .A }}\n    b: c\n  labels:\n    l: {{ .L }}\n";
  expect(read("helm/w.yaml")).toBe(`{{- if .On }}\n${widgetYaml().replace("metadata:\n", metadata)}{{- end }}\n`);
});

test("each CRD of a file gets the block, and other documents pass through", async () => {
  const other = "---\n# kept\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n";
  const { run, read } = project(CONFIG, {
    "crds/w.yaml": `${stringify(HELM_CRD)}${other}---\n${widgetYaml(undefined, "Gadget")}`,
  });
  await run();
  expect(read("helm/w.yaml").match(BLOCK)).toHaveLength(2);
  expect(read("helm/w.yaml")).toContain(other);
});
