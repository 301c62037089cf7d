import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonObject, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { formatJsonPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { type Provider, providerOf } from "./providers.ts";
import type { PoolRequirement } from "./requirements.ts";

// Karpenter's objects as the checks read them. What has the wrong type is left out, since the server refuses that.

export const TEMPLATE_SPEC = ["spec", "template", "spec"];
export const NODE_CLASS_REF = [...TEMPLATE_SPEC, "nodeClassRef"];
const NODE_CLASS_GROUP = [...NODE_CLASS_REF, "group"];
const POOL_REQUIREMENTS = [...TEMPLATE_SPEC, "requirements"];
const TEMPLATE_LABELS = ["spec", "template", "metadata", "labels"];

/** A requirement with its place in the manifest. Its operator may be any text. */
export interface WrittenRequirement extends PoolRequirement {
  values: readonly string[];
  at: JsonPath;
}

/** What a NodePool or NodeOverlay asks of its nodes' labels. */
export interface NodeSelection {
  manifest: Located;
  provider: Provider;
  /** A pool's own labels, each of which Karpenter reads as a requirement with one value. */
  labels: readonly WrittenRequirement[];
  requirements: readonly WrittenRequirement[];
}

/** Notes a fault at a place in a manifest, unless there is no message. */
export type Note = (at: JsonPath, message: string | undefined, part?: "key") => void;

export function isKarpenters({ spec }: Crd, kind: "NodePool" | "NodeClaim" | "NodeOverlay"): boolean {
  return spec.group === "karpenter.sh" && spec.names.kind === kind;
}

export function itemsAt(object: Json, path: JsonPath): [item: Json, at: JsonPath][] {
  const list = valueAt(object, path);
  return Array.isArray(list) ? list.map((item, index) => [item, [...path, index]]) : [];
}

const isText = (value: Json): value is string => typeof value === "string";

function textsIn(list: Json | undefined): string[] {
  if (!Array.isArray(list)) return [];
  return list.every(isText) ? list : list.filter(isText);
}

function readRequirement(item: Json, at: JsonPath): WrittenRequirement {
  const { key, operator, values, minValues }: JsonObject = isObject(item) ? item : {};
  return {
    key: typeof key === "string" ? key : "",
    operator: (typeof operator === "string" ? operator : "") as PoolRequirement["operator"],
    values: textsIn(values),
    minValues: typeof minValues === "number" ? minValues : undefined,
    at,
  };
}

function requirementsAt(object: Json, path: JsonPath): WrittenRequirement[] {
  const list = valueAt(object, path);
  const requirements: WrittenRequirement[] = [];
  for (let index = 0; Array.isArray(list) && index < list.length; index++)
    requirements.push(readRequirement(list[index] as Json, [...path, index]));
  return requirements;
}

export function labelRequirement(key: string, value: string, at: JsonPath): WrittenRequirement {
  return { key, operator: "In", values: [value], minValues: undefined, at };
}

function labelsOf(pool: Json): WrittenRequirement[] {
  const labels = valueAt(pool, TEMPLATE_LABELS);
  if (!isObject(labels)) return [];
  return Object.keys(labels).map((key) =>
    labelRequirement(key, stringAt(labels, [key]) ?? "", [...TEMPLATE_LABELS, key]),
  );
}

export function readPool(manifest: Located): NodeSelection {
  const { value } = manifest;
  const provider = providerOf(stringAt(value, NODE_CLASS_GROUP));
  return { manifest, provider, labels: labelsOf(value), requirements: requirementsAt(value, POOL_REQUIREMENTS) };
}

export function readOverlay(manifest: Located): NodeSelection {
  const requirements = requirementsAt(manifest.value, ["spec", "requirements"]);
  return { manifest, provider: providerOf(), labels: [], requirements };
}

/** With these, the pool may still be what was meant. With any other finding, Karpenter does not do as it says. */
const WARNINGS: readonly Code[] = ["unknown-label-key", "unknown-label-value", "unknown-node-class"];

export function collectFindings(
  manifest: Located,
  code: Code,
  hint: string,
  check: (note: Note) => void,
): Diagnostic[] {
  const findings: Diagnostic[] = [];
  check((at, message, part) => {
    if (!message) return;
    const report = WARNINGS.includes(code) ? warning : error;
    findings.push(report(code, message, { ...manifest.locate(at, part), field: formatJsonPath(at), hint }));
  });
  return findings;
}
