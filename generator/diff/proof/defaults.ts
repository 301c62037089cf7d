import { judgeValue } from "../../admission/index.ts";
import { applyDefaults } from "../../admission/object/defaults.ts";
import { checkScale, scaleFieldsOf } from "../../admission/object/scale.ts";
import { isAlwaysThere, isOnScalePath } from "../../analysis/guarantees.ts";
import { canHold, isInMetadata, mayRelyOnRatcheting, sourcesOf } from "../../analysis/holding.ts";
import { keywordsAboveSee, onlyCompares, type Reader, rulesReading } from "../../analysis/visibility.ts";
import {
  cloneJson,
  isObject,
  type Json,
  type JsonObject,
  jsonEquals,
  stringifyJson,
  withValueAt,
} from "../../common/json.ts";
import { escapeProperty } from "../../crd/cel-names.ts";
import { withField } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { hasTransitionRules, ParsedRule } from "../../crd/rules.ts";
import { fieldSchema, HAS_RULES, type Structural } from "../../crd/structural.ts";
import type { Schema } from "../../crd/types.ts";
import { isTypedFormat, nodesOn, structuralAt } from "../../crd/walk.ts";
import type { NodePair } from "../site.ts";
import type { Sides } from "../types.ts";
import { isWithinLimit } from "./cost.ts";
import { isAtomic, isInsideAtomic } from "./merging.ts";
import { Premises } from "./premises.ts";

/** A default that is new, on its way through one version that clients use. */
interface Arrival {
  site: NodePair;
  versions: Sides<VersionModel>;
  path: SchemaPath;
  /** With the defaults inside it. */
  value: Json;
  /** Whether no old object could have the field. */
  isNewField: boolean;
  /** Whether every version gives it, so that what is sent and what is stored both have it. */
  isEverywhere: boolean;
}

/** The versions that clients go on using, each as it was and as it is. */
export function versionsInUse({ old, next }: Sides<VersionModel>): Sides<VersionModel>[] {
  const others = next.crd.hasConversionWebhook ? [] : next.crd.served.filter((version) => version !== next);
  const pairs = others.flatMap((version) => {
    const before = old.crd.version(version.name);
    return before?.isServed ? { old: before, next: version } : [];
  });
  return [{ old, next }, ...pairs];
}

/** Whether what one node stores has, all the way down, the fields and types that another expects. */
function fits(giver: Structural | undefined, taker: Structural | undefined): boolean {
  if (!giver || !taker) return !giver;
  if (giver.type !== taker.type || giver.listType !== taker.listType) return false;
  const fields = [...giver.properties].every(([name, child]) => fits(child, taker.properties.get(name)));
  return fields && fits(giver.items, taker.items) && fits(giver.values, taker.values);
}

/** An apply fails unless all of the object fits the version of each of its owners. */
export function fitsEveryOwner(versions: Sides<VersionModel>, path: SchemaPath, node: Structural): boolean {
  return versionsInUse(versions).every(({ next: { root } }) => {
    const own = structuralAt(root, path);
    if (own) return fits(node, own);
    const holder = structuralAt(root, path.slice(0, -1));
    return !canHold(root, path.slice(0, -1)) || (holder?.preservesUnknown === true && !holder.values);
  });
}

/** A patch or an apply used to set the value. Now it is merged into the default, and must not notice. */
function mergesUnseen(node: Structural, value: Json): boolean {
  if (Array.isArray(value)) return isAtomic(node) || value.length === 0;
  if (!isObject(value)) return true;
  const isChecked =
    node.contents & HAS_RULES || [node.enum, node.allOf, node.anyOf, node.oneOf].some(({ length }) => length > 0);
  const isPlain = !isChecked && !node.not && node.maxProperties === undefined;
  return Object.entries(value).every(([name, inner]) => {
    const child = node.properties.get(name) ?? node.values;
    if (!child || (child.default !== undefined && !jsonEquals(filledIn(child, child.default), inner))) return false;
    return (isPlain || isRefilled(node, name, inner)) && mergesUnseen(child, inner);
  });
}

/** Whether defaults put a value in a field anyway, and each part of it in an object that a client sets there. */
function isRefilled(holder: Structural, name: string, value: Json): boolean {
  const node = holder.properties.get(name);
  if (node?.default === undefined) return false;
  return !isObject(value) || Object.entries(value).every(([key, inner]) => isRefilled(node, key, inner));
}

/**
 * An apply that gives up all that an object holds leaves a null. Nobody owns a default, so it stays in that null's
 * place, which matters where the null was accepted or was replaced by another default.
 */
function displacesNull({ old, next }: Sides<VersionModel>, path: SchemaPath): boolean {
  const above = path.slice(0, -1);
  const holder = structuralAt(old.root, above);
  if (!holder || above.length === 0 || above.at(-1)?.kind === "items" || path.at(-1)?.kind !== "property") return false;
  if (isInsideAtomic({ old: old.root, next: next.root }, path)) return false;
  if (holder.nullable) return true;
  if (holder.default === undefined) return holder.type === "";
  return !jsonEquals(filledIn(holder, holder.default), filledIn(holder, {}));
}

/** Every apply fails on an object that has anything but scalars in a set. */
function blocksApplies(node: Structural | undefined, value: Json): boolean {
  if (!node || value === null || typeof value !== "object") return false;
  if (!Array.isArray(value))
    return Object.entries(value).some(([name, inner]) => blocksApplies(fieldSchema(node, name), inner));
  return value.some((item) => (node.listType === "set" ? typeof item === "object" : blocksApplies(node.items, item)));
}

/** A list that selects by the field, or by one inside it, finds other objects once they have a default there. */
function isSelectedBy({ written: { selectableFields } }: VersionModel, path: SchemaPath): boolean {
  const prefix = path.map((step) => (step.kind === "property" ? `.${step.name}` : "[]")).join("");
  return [selectableFields ?? []].flat().some((field) => `${field?.jsonPath}.`.startsWith(`${prefix}.`));
}

function filledIn(node: Structural, value: Json): Json {
  const copy = cloneJson(value);
  applyDefaults(copy, node);
  return copy;
}

/** A value need not equal itself in CEL: it may be unreadable, or a list whose keys the server cannot find. */
function equalsItself({ site, value }: Arrival, node: Structural | undefined, name: string): boolean {
  const properties = node ? Object.fromEntries([[name, node.schema]]) : {};
  const probe: Schema = { type: "object", properties, "x-kubernetes-validations": [{ rule: "self == oldSelf" }] };
  const object = withField({}, name, value);
  return judgeValue(probe, object, { ...site.options, old: object }).length === 0;
}

/** What a rule may take as true where the default has been given. */
function factsFor({ rule, depth }: Reader, { versions, path, value, isEverywhere }: Arrival): ParsedRule[] {
  const names = path.slice(depth).map((step) => (step.kind === "property" ? escapeProperty(step.name) : undefined));
  if (names.includes(undefined)) return [];
  const fields = names.map((_, end) => ["self", ...names.slice(0, end + 1)].join("."));
  // A transition rule also notices a default that only the stored object got.
  if (rule.usesOldSelf) {
    // A null is kept in place of the default, and counts as absent.
    const isSet = isEverywhere && names.length === 1 && !structuralAt(versions.next.root, path)?.nullable;
    return isSet ? [new ParsedRule({ rule: `has(${fields[0]})` })] : [];
  }
  const equality = typeof value === "object" ? [] : [`${fields.at(-1)} == ${stringifyJson(value)}`];
  return [new ParsedRule({ rule: [...fields.map((field) => `has(${field})`), ...equality].join(" && ") })];
}

function passesRulesAbove(arrival: Arrival, node: Structural | undefined): boolean {
  const { site, versions, path, isNewField, isEverywhere } = arrival;
  const { root } = versions.next;
  const step = path.at(-1);
  const readers = rulesReading(root, path).filter(({ depth }) => depth < path.length);
  // A rule that counts the keys of a map sees each default in it.
  if (step?.kind !== "property") return rulesReading(root, path.slice(0, -1)).length === 0;
  const isOwn = versions.next === site.versions.next;
  const premises = isOwn ? site.premises.old : new Premises(versions.old, versions.next, site.options.kubernetes);
  return readers.every((reader) => {
    const { rule, depth, isIndirect } = reader;
    if (isIndirect)
      return isEverywhere && onlyCompares(reader, root, path, !isNewField) && equalsItself(arrival, node, step.name);
    const above = path.slice(0, depth);
    const place = { ...site, path: above, next: structuralAt(root, above) as Structural, premises: { old: premises } };
    const given = node && isTypedFormat(node.format) ? [] : factsFor(reader, arrival);
    // The default may lead the rule on to terms that it used to skip.
    return premises.proves(above, rule, { given }) && isWithinLimit(place, rule);
  });
}

function passesScale({ versions: { next }, path, value }: Arrival): boolean {
  if (!isOnScalePath(next, path)) return true;
  const names = path.flatMap((step) => (step.kind === "property" ? step.name : []));
  const object = withValueAt({}, names, value) as JsonObject;
  return names.length === path.length && checkScale(object, scaleFieldsOf(next.scale)).length === 0;
}

function isUnseen(arrival: Arrival): boolean {
  const { site, versions, path, value, isNewField } = arrival;
  const { root } = versions.next;
  if (!canHold(root, path)) return true;
  const node = structuralAt(root, path);
  if (node && [undefined, value].some((old) => judgeValue(node.schema, value, { ...site.options, old }).length > 0))
    return false;
  // Where clients can set the field, the default is a stored value to compare with, to merge into, or to repeat.
  const isInSet = nodesOn(root, path.slice(0, -1)).some(({ listType }) => listType === "set");
  if (!isNewField && (!node || hasTransitionRules(node) || !mergesUnseen(node, value) || isInSet)) return false;
  return (
    !isInMetadata(root, path) &&
    !displacesNull(versions, path) &&
    !blocksApplies(node, value) &&
    !isSelectedBy(versions.old, path) &&
    !keywordsAboveSee(root, path) &&
    passesScale(arrival) &&
    passesRulesAbove(arrival, node)
  );
}

/** Whether the default of `giver`, new at a path, does nothing but add itself to objects. */
export function isDefaultHarmless(site: NodePair, path: SchemaPath, giver: Structural): boolean {
  const { old, next } = site.versions;
  const [before, after] = [sourcesOf(old), sourcesOf(next)];
  const defaultIn = ({ root }: VersionModel): Json | undefined => structuralAt(root, path)?.default;
  if ([...before, ...after].some((one) => defaultIn(one) !== undefined && !jsonEquals(defaultIn(one), giver.default)))
    return false;
  if (structuralAt(old.root, path) && isAlwaysThere(old, path) && defaultIn(old) === undefined) return true;
  const isEverywhere = after.every((version) => defaultIn(version) !== undefined);
  // A default on one side alone makes an update a change, and what relied on ratcheting is then refused.
  if (
    !fitsEveryOwner(site.versions, path, giver) ||
    (!isEverywhere && versionsInUse(site.versions).some(({ old: one }) => mayRelyOnRatcheting(one, path)))
  )
    return false;
  const isNewField = before.every(({ root }) => !canHold(root, path));
  const value = filledIn(giver, giver.default as Json);
  return versionsInUse(site.versions).every((versions) =>
    isUnseen({ site, versions, path, value, isNewField, isEverywhere }),
  );
}
