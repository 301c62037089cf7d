import { isObject, type Json, type JsonObject, type JsonPath, stringifyJson, withValueAt } from "../../common/json.ts";
import { isInPolicyMetadata } from "../../config/enforcement.ts";
import { CrdModel, type VersionModel } from "../../crd/model.ts";
import { childSchema, parseSchemaPath, type SchemaPath } from "../../crd/path.ts";
import type { Crd, Schema } from "../../crd/types.ts";
import { valueOfType } from "../../synthesis/typed-values.ts";
import { narrowed } from "../narrowed.ts";
import type { Claim } from "./claims.ts";
import type { Made, Stage } from "./stage.ts";

/** Rules see more of the metadata than its names only where the schema has all of these. */
const RESOURCE_FIELDS = ["apiVersion", "kind", "metadata.name", "metadata.generateName"];

/** A value with the keys of its lists and, if `isNew`, with all else that is required. */
function completed(
  value: Json,
  schema: Schema | undefined,
  isNew: boolean,
  keys: readonly string[] = [],
  rank = 1,
): Json {
  if (!schema) return value;
  if (Array.isArray(value)) {
    const own = schema["x-kubernetes-list-map-keys"];
    return value.map((item, index) => completed(item, childSchema(schema, { kind: "items" }), isNew, own, index + 1));
  }
  if (!isObject(value)) return value;
  const child = (name: string): Schema | undefined =>
    childSchema(schema, { kind: "property", name }) ?? childSchema(schema, { kind: "values" });
  const needed = [...keys, ...((isNew && schema.required) || [])].map((name) => [
    name,
    valueOfType(child(name) ?? {}, rank),
  ]);
  const type = schema["x-kubernetes-embedded-resource"] && { apiVersion: "v1", kind: "Example" };
  const fields = Object.entries<Json>({ ...Object.fromEntries(needed), ...type, ...value });
  return Object.fromEntries(fields.map(([name, field]) => [name, completed(field, child(name), isNew)]));
}

/** A value that has another at a path, in one item of each list and one entry of each map. */
export function holding(path: SchemaPath, value: Json): Json {
  return path.reduceRight<Json>((inner, step) => {
    if (step.kind === "items") return [inner];
    return withValueAt({}, [step.kind === "property" ? step.name : "key"], inner);
  }, value);
}

export function placeOf(path: SchemaPath, keyAt = (_depth: number): string => "key"): JsonPath {
  return path.map((step, depth) => (step.kind === "property" ? step.name : step.kind === "items" ? 0 : keyAt(depth)));
}

/**
 * A CRD cut down to the nodes that a claim is about, with no check but the claim's rules and what stands for them in
 * the other versions. The real CRD only refuses more, and here a request costs the same however large that is.
 */
export class Sketch implements Stage {
  readonly crd: CrdModel;

  constructor(claim: Claim, peers: readonly Claim[]) {
    const { crd, version: own } = claim.site;
    const { path, reads } = claim.meaning;
    const texts = new Set(claim.rules.map(({ rule }) => rule));
    const others = new Set(peers.flatMap(({ site, rules }) => (site.version.name === own.name ? [] : rules)));
    const rulesOf = (node: Schema): Claim["rules"] =>
      (node["x-kubernetes-validations"] ?? []).filter((rule) => texts.has(rule.rule) || others.has(rule));
    const ownPaths = reads.map((read) => [...path, ...read]);
    const isOfMetadata = ownPaths.some(isInPolicyMetadata);
    const paths = [...ownPaths, ...(isOfMetadata ? RESOURCE_FIELDS.map(parseSchemaPath) : [])];
    const isAlone = own.crd.hasConversionWebhook;
    const versions = (isAlone ? [own] : own.crd.versions).map(({ name, isServed, isStorage, hasStatus, schema }) => ({
      name,
      served: isServed,
      storage: isStorage || isAlone,
      subresources: hasStatus ? { status: {} } : {},
      schema: { openAPIV3Schema: narrowed(schema, paths, { rulesOf, isForServer: true }) },
    }));
    const { group, names } = crd.spec;
    const scope = isOfMetadata ? crd.spec.scope : "Cluster";
    this.crd = new CrdModel({ ...crd, spec: { group, names, scope, versions } } as Crd);
  }

  /** The served versions, less those that are just like an earlier one. `own` is the first. */
  writers(own: VersionModel): VersionModel[] {
    if (this.crd.served.length === 1) return [own];
    const likeness = ({ isStorage, hasStatus, schema }: VersionModel): string =>
      stringifyJson([isStorage, hasStatus, schema]);
    const all = [own, ...this.crd.served].map((version) => [likeness(version), version] as const);
    return [...new Map(all.toReversed()).values()].sort((a, b) => Number(b === own) - Number(a === own));
  }

  make(version: VersionModel, claim: Claim, value: Json): Made {
    return this.#made(version, claim, value, true);
  }

  /** An object as an earlier CRD may have taken it. */
  stored(version: VersionModel, claim: Claim, value: Json): JsonObject {
    return this.#made(version, claim, value, false).object;
  }

  #made({ apiVersion, schema }: VersionModel, { meaning }: Claim, value: Json, isNew: boolean): Made {
    const body = completed(holding(meaning.path, value), schema, isNew) as JsonObject;
    const metadata = { name: "example", ...(isObject(body.metadata) && body.metadata) };
    return { object: { ...body, apiVersion, kind: this.crd.kind, metadata }, at: placeOf(meaning.path) };
  }
}
