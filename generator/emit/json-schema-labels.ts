// biome-ignore-all lint/suspicious/noThenProperty: `then` is a JSON Schema keyword.
import type { JsonObject } from "../common/json.ts";
import { allowedLabels, type Domain, deniedLabelsFor, type Label, listedLabels } from "../config/labels.ts";
import { labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { addAll, allowNull, unlessSomeNull } from "../crd/json-schema/constraints.ts";
import type { JsonSchemaOptions } from "../crd/json-schema/index.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";

export type LabelConfig = Pick<Config, "domains" | "deniedLabels" | "targets">;

const keysOf = (labels: readonly { key: string }[]): string[] => labels.map(({ key }) => key);

/** The config has checked that a domain's name is a DNS name. */
function domainPattern({ name, match }: Domain): string {
  return `^${match === "suffix" ? "[^/]*" : "([^/]*\\.)?"}${name.replaceAll(".", "\\.")}(/|$)`;
}

/** What the label rules demand of a key. */
function keyChecks(config: LabelConfig, kind: string): JsonObject[] {
  const denied = keysOf(deniedLabelsFor(config, kind));
  return [
    ...config.domains.map((domain) => {
      const listed = keysOf(listedLabels(domain, kind));
      return {
        if: { type: "string", pattern: domainPattern(domain) },
        then: listed.length > 0 ? { enum: listed } : false,
      };
    }),
    ...(denied.length > 0 ? [{ not: { enum: denied } }] : []),
  ];
}

function valueCheck({ values, type }: Label): JsonObject | undefined {
  if (values) return { enum: [...values] };
  return type === "integer" ? { pattern: "^-?[0-9]+$" } : undefined;
}

/** For an object whose `key` is a label's, and so has a say about the `values` beside it. */
function requirementChecks(labels: readonly Label[]): JsonObject[] {
  return labels.flatMap((label) => {
    const items = valueCheck(label);
    const isThisLabel = { type: "object", required: ["key"], properties: { key: { const: label.key } } };
    return items ? [{ if: isThisLabel, then: { properties: { values: { items } } } }] : [];
  });
}

function amendMap(json: JsonObject, labels: readonly Label[], checks: JsonObject[]): void {
  const anyValue = typeof json.additionalProperties === "object" ? (json.additionalProperties as JsonObject) : {};
  const schemaOf = (label: Label): JsonObject => {
    const check = valueCheck(label);
    return check ? { ...allowNull(check), allOf: [anyValue] } : anyValue;
  };
  json.properties = Object.fromEntries(labels.map((label) => [label.key, schemaOf(label)]));
  addAll(json, unlessSomeNull({ propertyNames: { allOf: checks } }));
}

/** Adds to the nodes that take label rules what lets an editor complete and check their keys and values. */
export function labelAmender(config: LabelConfig, crd: Crd, version: VersionModel): JsonSchemaOptions["amend"] {
  const { kind } = crd.spec.names;
  const checks = keyChecks(config, kind);
  const targets =
    checks.length > 0 ? labelTargets(config.targets, crd).filter((target) => target.version.name === version.name) : [];
  if (targets.length === 0) return () => {};
  const shapes = new Map(targets.map(({ path, shape }) => [formatPath(path), shape]));
  const labels = config.domains.flatMap((domain) => allowedLabels(config, domain, kind));
  return (json, node, path) => {
    const shape = shapes.get(formatPath(path));
    if (shape === "map") amendMap(json, labels, checks);
    if (shape === "string") {
      json.examples = keysOf(labels);
      addAll(json, ...checks);
    }
    const hasKey = shapes.get(formatPath([...path, { kind: "property", name: "key" }])) === "string";
    if (hasKey && node.properties.get("values")?.items?.type === "string") addAll(json, ...requirementChecks(labels));
  };
}
