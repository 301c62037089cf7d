import { Ajv } from "ajv";
import { parseConfig } from "../../generator/config/parse.ts";
import { emitJsonSchemas } from "../../generator/emit/json-schema.ts";

export function schemaFilesOf(crd, config = {}) {
  const located = { value: crd, locate: () => ({}) };
  return emitJsonSchemas([located], parseConfig("crdsmith.yaml", JSON.stringify(config)).config).files;
}

/** Ajv's verdict by the JSON Schema of an object's version. */
export function editorFor(crd, config = {}) {
  const ajv = new Ajv({ strict: false, ownProperties: true, code: { optimize: false } });
  for (const { path, text } of schemaFilesOf(crd, config))
    ajv.addSchema(JSON.parse(text), path.replace(/\/.*_|\.json$/g, "/"));
  return (object) => ajv.validate(`${object.apiVersion}/`, object);
}

export const LABEL_CONFIG = {
  domains: [
    {
      name: "example.com",
      labels: [{ name: "tier", values: ["gold", "tin"] }, { name: "cores", type: "integer" }, "zone"],
    },
  ],
  deniedLabels: ["other.org/secret"],
  targets: [
    { kind: "Gizmo", path: "spec.labels" },
    { kind: "Gizmo", path: "spec.needs[].key" },
  ],
};

const STRING = { type: "string" };
export const LABELLED_SPEC = {
  type: "object",
  properties: {
    size: {
      type: "integer",
      description: "How large.",
      "x-kubernetes-validations": [{ rule: "self > 0", message: "must be positive" }],
    },
    labels: { type: "object", additionalProperties: STRING },
    needs: {
      type: "array",
      items: { type: "object", properties: { key: STRING, values: { type: "array", items: STRING } } },
    },
  },
};
