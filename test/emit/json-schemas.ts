import { Ajv } from "ajv";
import { parseConfig } from "../../generator/config/parse.ts";
import { emitJsonSchemas } from "../../generator/emit/json-schema.ts";

export function schemaFilesOf(crd, config = {}) {
  const located = { value: crd, locate: () => ({}) };
  return emitJsonSchemas([located], parseConfig("crdsmith.yaml", JSON.stringify(config)).config).files;
}

const ajv = new Ajv({ strict: false, ownProperties: true, code: { optimize: false } });

/** Ajv's verdict by the JSON Schema of an object's version. */
export function editorFor(crd, config = {}) {
  const schemas = schemaFilesOf(crd, config).map(({ path, text }) => ({ path, schema: JSON.parse(text) }));
  return (object) => {
    const { schema } = schemas.find(({ path }) => path.endsWith(`_${object.apiVersion.split("/")[1]}.json`));
    return ajv.validate(schema, object);
  };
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
