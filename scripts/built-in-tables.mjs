// node scripts/built-in-tables.mjs FOLDER: writes generator/kube/tables/ from Kubernetes' OpenAPI.
//
// FOLDER holds 1.30.json, 1.31.json and so on, without a gap. Each is `api/openapi-spec/swagger.json` of that release of
// kubernetes/kubernetes, which kubernetes-client/python also keeps as `kubernetes/swagger.json.unprocessed`. A server
// with every API and feature gate on gives the same at /openapi/v2.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./templates.mjs";

/** The types that decode themselves, of which OpenAPI says only "string" or "object". A CRD has a check of its own. */
const OWN_DECODERS = {
  "io.k8s.apimachinery.pkg.api.resource.Quantity": "quantity",
  "io.k8s.apimachinery.pkg.util.intstr.IntOrString": "intOrString",
  "io.k8s.apimachinery.pkg.apis.meta.v1.Time": "time",
  "io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime": "microTime",
  "io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1": "any",
  "io.k8s.apimachinery.pkg.runtime.RawExtension": "any",
  "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinition": "any",
};
const SCALARS = {
  string: "string",
  "string byte": "bytes",
  boolean: "bool",
  "integer int32": "int32",
  "integer int64": "int64",
};

/** For each row, the minors that have it. */
class Rows extends Map {
  add(row, minor) {
    const span = this.get(row) ?? [minor, minor];
    if (minor > span[1] + 1) throw new Error(`${row} comes back in 1.${minor}, which the tables cannot say`);
    this.set(row, [span[0], minor]);
  }
}

const folder = process.argv[2];
const minors = readdirSync(folder)
  .flatMap((name) => /^1\.(\d+)\.json$/.exec(name)?.[1] ?? [])
  .map(Number)
  .sort((a, b) => a - b);
const kinds = new Rows();
const structs = new Map();

for (const minor of minors) {
  const { definitions, paths } = JSON.parse(readFileSync(join(folder, `1.${minor}.json`), "utf8"));
  const seen = new Set();

  const shapeOfDefinition = (id) => {
    if (OWN_DECODERS[id]) return OWN_DECODERS[id];
    const name = id.split(".").slice(-3).join(".").replace("core.v1.", "");
    const { type, properties = {} } = definitions[id];
    if (type !== "object") throw new Error(`${id} is no struct, so it needs a decoder`);
    if (seen.has(id)) return name;
    seen.add(id);
    if (!structs.has(name)) structs.set(name, new Rows());
    for (const [field, schema] of Object.entries(properties))
      structs.get(name).add(`${field}:${shapeOf(schema)}`, minor);
    return name;
  };

  const shapeOf = ({ $ref, type, format, items, additionalProperties }) => {
    if ($ref) return shapeOfDefinition($ref.split("/").at(-1));
    if (items) return `[]${shapeOf(items)}`;
    if (additionalProperties) return `{}${shapeOf(additionalProperties)}`;
    const scalar = SCALARS[format ? `${type} ${format}` : type];
    if (!scalar) throw new Error(`there is no shape for the type ${type} with the format ${format}`);
    return scalar;
  };

  // A kind is what some request takes as its whole body.
  for (const [path, { post, put }] of Object.entries(paths)) {
    const operation = post ?? put;
    const body = operation?.parameters?.find(({ name }) => name === "body")?.schema.$ref;
    if (!body) continue;
    const { group, version, kind } = operation["x-kubernetes-group-version-kind"];
    const scope = path.includes("{namespace}") ? "Namespaced" : "Cluster";
    const row = [kind, group ? `${group}/${version}` : version, shapeOf({ $ref: body }), scope];
    kinds.add(row.map((cell) => JSON.stringify(cell)).join(", "), minor);
  }
}

const [oldest, newest] = [minors[0], minors.at(-1)];
const sorted = (map) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
const spanText = ([first, last]) => (first === oldest && last === newest ? "" : `:${first}:${last}`);
const fieldsText = (fields) =>
  sorted(fields)
    .map(([field, span]) => field + spanText(span))
    .join(" ");

function write(name, lines) {
  const head = `// Made by scripts/built-in-tables.mjs from the OpenAPI of Kubernetes 1.${oldest} to 1.${newest}. Do not edit.`;
  writeFileSync(join(root, "generator/kube/tables", name), `${[head, "", ...lines].join("\n")}\n`);
}

write("kinds.ts", [
  `export const NEWEST_TABULATED = ${newest};`,
  "",
  'type Row = [kind: string, apiVersion: string, shape: string, scope: "Namespaced" | "Cluster", first: number, last: number];',
  "",
  "export const kindRows = (): Row[] => [",
  ...sorted(kinds).map(([row, span]) => `  [${row}, ${span.join(", ")}],`),
  "];",
]);
write("structs.ts", [
  "/** A field is `name:shape`, and then `:first:last` if only those minors have it. Until called, this is not compiled. */",
  "export const structRows = (): Record<string, string> => ({",
  ...sorted(structs).map(([name, fields]) => `  "${name}": "${fieldsText(fields)}",`),
  "});",
]);
