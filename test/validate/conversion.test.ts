import { expect, test } from "vitest";
import { trustedConversion } from "../../generator/commands/validate/conversion.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { integer, object } from "../diff/support.ts";

const version = (name, storage, fields) => ({
  name,
  served: true,
  storage,
  schema: { openAPIV3Schema: object({ spec: object(fields) }) },
});
const versions = [version("v1", false, { a: integer(), b: integer() }), version("v2", true, { a: integer() })];

test.each([
  { given: ["Webhook", "v1", "{a: 1, b: 2}"], want: [{ code: "trusted-conversion", field: "spec.b", line: 2 }] },
  { given: ["Webhook", "v1", "{a: 1}"], want: [] },
  { given: ["Webhook", "v2", "{a: 1}"], want: [] },
  { given: ["None", "v1", "{b: 2}"], want: [] },
])("says where a webhook is trusted: $given", ({ given: [strategy, name, spec], want }) => {
  const crd = { spec: { group: "example.com", versions, conversion: { strategy } } };
  const [manifest] = parseSource("a.yaml", `apiVersion: example.com/${name}\nspec: ${spec}\n`).documents;
  expect(trustedConversion(crd, manifest)).toMatchObject(want);
});
