import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../generator/index.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { tempProject } from "./cli.ts";

export const RULES = "x-kubernetes-validations";

export const SPEC = {
  type: "object",
  properties: {
    key: { type: "string", maxLength: 316 },
    labels: { type: "object", maxProperties: 50, additionalProperties: { type: "string" } },
    size: { type: "integer" },
  },
};

/** A small CRD, with one `spec` schema for each version. */
export function widgetCrd(specs: Record<string, object> = { v1: SPEC }, kind = "Widget") {
  const plural = `${kind.toLowerCase()}s`;
  const versions = Object.entries(specs).map(([name, spec], index) => ({
    name,
    served: true,
    storage: index === 0,
    schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
  }));
  return structuredClone({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.com` },
    spec: { group: "example.com", scope: "Namespaced", names: { kind, plural }, versions },
  });
}

export const widgetYaml = (specs?: Record<string, object>, kind?: string) => printYaml(widgetCrd(specs, kind));

/** SPEC with more keywords on one of its fields. */
export const specWith = (field: string, more: object) => ({
  ...SPEC,
  properties: { ...SPEC.properties, [field]: { ...SPEC.properties[field], ...more } },
});

export const widget = (spec: string, name = "w") =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: ${name}\nspec:\n  ${spec}\n`;

export const TO_OUT = "crds: crds\noutput: { crds: out }\n";
export const IN_PLACE = "crds: crds\noutput: { crds: crds }\n";
export const KEY_TARGET = "targets: [{ kind: Widget, path: spec.key }]\n";
export const domainOf = (labels: string) => `domains: [{ name: acme.io, labels: [${labels}] }]\n`;

export const readData = (text: string) => parseSource("f", text).documents.find(({ value }) => value)?.value;
export const specOf = (text: string, version = 0) =>
  readData(text).spec.versions[version].schema.openAPIV3Schema.properties.spec;

/** A project in a new folder, by default with the Widget CRD. */
export function project(config: string, files: Record<string, string | Buffer> = { "crds/w.yaml": widgetYaml() }) {
  const dir = tempProject({ "crdsmith.yaml": config, ...files });
  return {
    dir,
    run: (check = false) => generate({ config: join(dir, "crdsmith.yaml"), check }),
    read: (name: string) => readFileSync(join(dir, name), "utf8"),
  };
}
