import { isRulesNotCheckedNote } from "../admission/causes.ts";
import { ROOT } from "../admission/field-pointer.ts";
import { checkKeywords } from "../admission/object/keywords.ts";
import { BOUNDS, rangeOf } from "../admission/object/numbers.ts";
import type { Judge, LocatedCause, ValidateOptions } from "../admission/types.ts";
import { isObject, type Json } from "../common/json.ts";
import type { Structural } from "../crd/structural.ts";
import { type Feature, type Kubernetes, kubernetesOf, LATEST, type VersionOptions } from "../kube/versions.ts";
import { createJudge, serverWith } from "./judge.ts";

/** The features with which an object that passed before can be refused. */
const STRICTER: Feature[] = ["nameFormats", "typedFormats", "strictUrlHosts"];

const READS_URLS = /\b(?:isURL|url|uri|named)\s*\(/;
/** A rule may put a URL together from parts, so this asks for no more than a second colon or a bracket. */
const ODD_HOST = /:[^/:]*:|\[/;

/** Whether a later version could judge a value otherwise. It may say so wrongly, but never the reverse. */
type Doubt = (value: Json) => boolean;

/** On a string most formats mean the same to every version. */
function hasChangingFormat({ type, format }: Structural): boolean {
  return type === "" || type === "string" ? /^(?:uri|mac|k8s.*)$/.test(format.replaceAll("-", "")) : format !== "";
}

function hasFormatInBranch({ allOf, anyOf, oneOf, not }: Structural): boolean {
  const hasFormat = (node: Structural | undefined): boolean =>
    node !== undefined &&
    (hasChangingFormat(node) || hasFormatInBranch(node) || [node.items, ...node.properties.values()].some(hasFormat));
  return [...allOf, ...anyOf, ...oneOf, not].some(hasFormat);
}

function ownDoubts(node: Structural): Doubt[] {
  const doubts: Doubt[] = [];
  const range = rangeOf(node);
  const hasBoundOutside = BOUNDS.some((keyword) => range?.holds(node[keyword] ?? 0) === false);
  if (hasFormatInBranch(node) || hasBoundOutside) return [() => true];
  if (range) doubts.push((value) => typeof value !== "number" || !range.holds(value));
  else if (hasChangingFormat(node))
    doubts.push((value) => checkKeywords(value, node, ROOT, { kubernetes: LATEST }).length > 0);
  if (node.rules.some(({ rule }) => READS_URLS.test(rule))) doubts.push(hasOddHost);
  return doubts;
}

function hasOddHost(value: Json): boolean {
  if (typeof value === "string") return ODD_HOST.test(value);
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(hasOddHost);
}

/** None for a schema that uses nothing that differs between versions. */
function doubtOf(node: Structural | undefined): Doubt | undefined {
  if (!node) return undefined;
  const doubts = ownDoubts(node);
  const ofEach = doubtOf(node.items ?? node.values);
  if (ofEach)
    doubts.push((value) => (Array.isArray(value) ? value : isObject(value) ? Object.values(value) : []).some(ofEach));
  for (const [name, property] of node.properties) {
    const ofField = doubtOf(property);
    if (ofField) doubts.push((value) => isObject(value) && Object.hasOwn(value, name) && ofField(value[name] as Json));
  }
  if (doubts.length === 0) return undefined;
  const any = doubts.reduce((first, second) => (value) => first(value) || second(value));
  return (value) => value !== null && any(value);
}

/**
 * For an object that the chosen version takes: why the first later version that refuses it does. It is judged again
 * only if one of its values meets a part of the schema that differs between versions.
 */
export function createLaterCheck(
  crds: readonly unknown[],
  options: VersionOptions = {},
): (object: unknown, request?: ValidateOptions) => LocatedCause[] {
  const later = kubernetesOf(options).laterWith(STRICTER);
  const server = serverWith(later.length > 0 ? crds : [], kubernetesOf(options));
  const doubts = new Map<Structural, Doubt | undefined>();
  const judges = new Map<Kubernetes, Judge>();
  return (object, request) => {
    const endpoint = isObject(object) && server.kindOf(object)?.endpoint(object.apiVersion as string);
    if (!endpoint) return [];
    if (!doubts.has(endpoint.root)) doubts.set(endpoint.root, doubtOf(endpoint.root));
    if (!doubts.get(endpoint.root)?.(object as Json)) return [];
    for (const kubernetes of later) {
      const judge = judges.get(kubernetes) ?? createJudge(crds, { kubernetes });
      judges.set(kubernetes, judge);
      const causes = judge.judge(object, request).causes.filter((cause) => !isRulesNotCheckedNote(cause));
      if (causes.length > 0)
        return causes.map((cause) => ({
          ...cause,
          message: `Kubernetes ${kubernetes} would refuse this: ${cause.message}`,
        }));
    }
    return [];
  };
}
