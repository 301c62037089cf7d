import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { crdWith } from "../admission/support.ts";
import { LABEL_CONFIG, LABELLED_SPEC, schemaFilesOf } from "./json-schemas.ts";

const { getLanguageService, TextDocument } = createRequire(import.meta.url)("yaml-language-server");

const [schema] = schemaFilesOf(crdWith(LABELLED_SPEC), LABEL_CONFIG);
const service = getLanguageService({
  schemaRequestService: async () => schema.text,
  workspaceContext: { resolveRelativePath: (path) => path },
});
service.configure({
  validate: true,
  completion: true,
  hover: true,
  schemas: [{ uri: `file:///${schema.path}`, fileMatch: ["*.yaml"] }],
});

let opened = 0;
/** A manifest with this spec, and the place of the `|` in it. */
function open(spec) {
  const text = `apiVersion: example.com/v1\nkind: Gizmo\nmetadata:\n  name: a\nspec:\n${spec}\n`;
  const document = TextDocument.create(`file:///${opened++}.yaml`, "yaml", 1, text.replace("|", ""));
  return [document, document.positionAt(text.indexOf("|"))];
}

test.each([
  { given: "  s|", want: ["size"] },
  { given: "  labels:\n    |", want: ["example.com/tier", "example.com/zone"] },
  { given: "  labels:\n    example.com/tier: |", want: ["gold", "tin"] },
  { given: "  needs:\n    - key: |", want: ["example.com/cores", "example.com/zone"] },
  { given: "  needs:\n    - key: example.com/tier\n      values:\n        - |", want: ["gold", "tin"] },
])("yaml-language-server completes $want", async ({ given, want }) => {
  const { items } = await service.doComplete(...open(given), false);
  expect(items.map(({ label }) => label)).toEqual(expect.arrayContaining(want));
});

test.each([
  { given: "  size: 1\n  labels: { team: a, example.com/tier: tin }\n  needs: [{ key: team }]", want: [] },
  { given: "  sise: 1", want: [/Property sise is not allowed/] },
  { given: "  needs: [{ key: example.com/tiers }]", want: [/Valid values: "example.com\/tier"/] },
  { given: "  labels: { example.com/tiers: a }", want: [/example.com\/tier/] },
  { given: "  needs: [{ key: example.com/tier, values: [lead] }]", want: [/Valid values: "gold", "tin"/] },
])("yaml-language-server reports $want", async ({ given, want }) => {
  const diagnostics = await service.doValidation(open(given)[0], false);
  expect(diagnostics.map(({ message }) => message)).toEqual(want.map((pattern) => expect.stringMatching(pattern)));
});

test("yaml-language-server shows a rule on hover", async () => {
  expect((await service.doHover(...open("  si|ze: 1"))).contents.value).toContain("must be positive");
});
