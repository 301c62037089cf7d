import type { Json, JsonObject } from "../../common/json.ts";
import { HAS_RULES, type Structural } from "../../crd/structural.ts";
import { append, rulesNotCheckedNote } from "../causes.ts";
import { ROOT } from "../field-pointer.ts";
import {
  checkMetadata,
  checkMetadataUpdate,
  generatedName,
  pathSegmentName,
  subdomainName,
} from "../metadata/check.ts";
import { checkEmbedded } from "../metadata/embedded.ts";
import { type RunOptions, runRules } from "../rules/run.ts";
import { ruleTreeOf } from "../rules/tree.ts";
import type { LocatedCause } from "../types.ts";
import { Correlation } from "./correlation.ts";
import type { Endpoint } from "./endpoint.ts";
import { checkKeywords } from "./keywords.ts";
import { checkListTypes } from "./list-types.ts";
import type { Resource } from "./request.ts";
import { checkScale } from "./scale.ts";

type Context = Pick<RunOptions, "kubernetes" | "onRule" | "onRatchet">;

const SET_BY_SERVER = /* @__PURE__ */ new Set([
  "uid",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "selfLink",
  "generation",
]);
const BLOCKING = /^FieldValue(NotSupported|Required|TooLong|TooMany|TypeInvalid)$/;

/** Adds the rules' causes, unless the value is too broken for them to run within their estimated cost. */
export function withRules(causes: LocatedCause[], value: Json, node: Structural, options: RunOptions): LocatedCause[] {
  if (!(node.contents & HAS_RULES)) return causes;
  if (causes.some(({ reason }) => BLOCKING.test(reason)))
    return ruleTreeOf(node, options.isResource, options.kubernetes).runsAnyRule
      ? [...causes, rulesNotCheckedNote()]
      : causes;
  return causes.concat(runRules(value, node, ROOT, options).causes);
}

/** Repeats are let through anywhere in an update if the stored object has one anywhere. */
export function newRepeats(value: Json, stored: Json | undefined, node: Structural): LocatedCause[] {
  const causes = checkListTypes(value, node, ROOT);
  return causes.length > 0 && stored !== undefined && checkListTypes(stored, node, ROOT).length > 0 ? [] : causes;
}

export function copyStatus(from: JsonObject, to: Resource): Resource {
  if (from.status === undefined) delete to.status;
  else to.status = from.status;
  return to;
}

/** Each `admit…` first changes the object, in place, into what would be written. */
export function admitCreate(object: Resource, endpoint: Endpoint, { kubernetes, onRule }: Context): LocatedCause[] {
  const { root, scale } = endpoint;
  const { metadata } = object;
  for (const key in metadata) if (SET_BY_SERVER.has(key)) delete metadata[key];
  if (endpoint.hasStatus && object.status !== undefined) delete object.status;
  const { name, generateName } = metadata;
  const named =
    !name && generateName ? { ...object, metadata: { ...metadata, name: generatedName(generateName) } } : object;
  const causes = checkMetadata(named.metadata, ROOT.child("metadata"), subdomainName, kubernetes);
  append(causes, checkKeywords(named, root, ROOT, { kubernetes }));
  append(causes, checkScale(named, scale));
  append(causes, checkEmbedded(named, root, ROOT, kubernetes));
  append(causes, checkListTypes(named, root, ROOT));
  return withRules(causes, named, root, { kubernetes, onRule, isResource: true });
}

export function admitUpdate(
  object: Resource,
  stored: Resource,
  endpoint: Endpoint,
  { kubernetes, onRule, onRatchet }: Context,
): LocatedCause[] {
  const { root, scale } = endpoint;
  if (endpoint.hasStatus) copyStatus(stored, object);
  const correlation = new Correlation(object, stored, root, true);
  const pointer = ROOT.child("metadata");
  const causes = [
    ...checkMetadata({ ...object.metadata, generation: 0 }, pointer, pathSegmentName, kubernetes),
    ...checkMetadataUpdate(object.metadata, stored.metadata, pointer),
    ...checkKeywords(object, root, ROOT, { kubernetes, correlation }),
    ...checkScale(object, scale),
    ...checkEmbedded(object, root, ROOT, kubernetes),
    ...newRepeats(object, stored, root),
  ];
  return withRules(causes, object, root, { kubernetes, onRule, onRatchet, isResource: true, stored, correlation });
}

/** `object` is the stored one with the new status. Its schema is checked under `status` alone, but every rule runs. */
export function admitStatus(
  object: Resource,
  stored: Resource,
  endpoint: Endpoint,
  { kubernetes, onRule, onRatchet }: Context,
): LocatedCause[] {
  const { root, scale } = endpoint;
  const ratchets = kubernetes.has("statusRatcheting");
  const correlation = ratchets ? new Correlation(object, stored, root, true) : undefined;
  const node = root.properties.get("status");
  // To ratcheting, a null in place of no status is no change.
  const isStillNone = ratchets && object.status === null && stored.status === undefined;
  const causes = [
    ...checkMetadata(object.metadata, ROOT.child("metadata"), pathSegmentName, kubernetes),
    ...(node && object.status !== undefined && !isStillNone
      ? checkKeywords(object.status, node, ROOT.child("status"), {
          kubernetes,
          correlation: correlation?.field("status"),
        })
      : []),
    ...checkScale(
      object,
      scale.filter(({ isDesired }) => !isDesired),
    ),
    ...newRepeats(object, stored, root),
  ];
  return withRules(causes, object, root, { kubernetes, onRule, onRatchet, isResource: true, stored, correlation });
}
