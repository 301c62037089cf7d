import { literalValue } from "../../analysis/clues.ts";
import { isWrittenByScale } from "../../analysis/guarantees.ts";
import { isUniform } from "../../analysis/holding.ts";
import { type Read, readsOf } from "../../analysis/reads.ts";
import { nodesOf } from "../../analysis/references.ts";
import type { Expr } from "../../cel/ast.ts";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  stringifyJson,
  valueAt,
  withValueAt,
} from "../../common/json.ts";
import { childNode, withField } from "../../crd/documents.ts";
import type { SchemaPath } from "../../crd/path.ts";
import type { ParsedRule } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { schemaNodes, structuralAt } from "../../crd/walk.ts";
import { LargeValue, MAX_OBJECT_BYTES } from "../../synthesis/large-values.ts";
import type { Placed } from "../../synthesis/objects.ts";
import { ruleExamples, ruleRefuses } from "../../synthesis/rule-search.ts";
import type { NodePair } from "../site.ts";
import type { Evidence } from "../types.ts";
import { searchAround } from "./histories.ts";
import { schemaPathAt } from "./other-data.ts";
import type { Fault } from "./replay.ts";
import type { Blame } from "./trial.ts";

const MAX_UNSET = 4;
/** The smaller ones leave room for a list inside another, and give a shorter history. */
const LARGE_SIZES = [100, 2000, MAX_OBJECT_BYTES];
const SIDE_SEARCH = 500;

/** By format, a string that it lets in and that CEL cannot read. */
const UNREADABLE: Readonly<Record<string, string>> = { byte: "ab+/", "date-time": "2024-01-01t00:00:00z" };

/** Rules go unchecked in an object that another change has broken, but the probe has seen this one fail. */
export function blameRule(rule: ParsedRule): Blame {
  return (fault) => fault.rule === rule.written || fault.kind === "note";
}

function withoutField(object: JsonObject, place: JsonPath): JsonObject[] {
  const [parent, name] = [place.slice(0, -1), place.at(-1)];
  const holder = valueAt(object, parent);
  if (!isObject(holder) || typeof name !== "string" || !Object.hasOwn(holder, name)) return [];
  return [withValueAt(object, parent, withField(holder, name, undefined)) as JsonObject];
}

/** The server ratchets a rule that is false, but not one that ends in an error, as it may for want of a field. */
function errsOnStored(site: NodePair, rule: ParsedRule, { object, at }: Placed): boolean {
  if (site.premises.old.isTotal(site.path, rule)) return false;
  const places = readsOf(rule, site.next, site.path.length === 0).flatMap(({ reference: { path } }) =>
    path.slice(1).map((_, end) => [...at, ...path.slice(1, end + 2)]),
  );
  const lacking = places.flatMap((place) => withoutField(object, place)).slice(0, MAX_UNSET);
  return lacking.some((one) => site.trial.blocksDeletion(one, (fault) => fault.rule === rule.written));
}

/** Looks for a request that a rule of the new schema refuses. `aim` is what to make false: the rule, or a part of it. */
export function ruleWitness(site: NodePair, rule: ParsedRule, aim: Expr): Evidence | undefined {
  const { trial, next, path } = site;
  for (const example of ruleExamples({ builder: trial.builder, node: next, path, rule, aim, passes: false })) {
    const evidence = trial.judge(example, blameRule(rule));
    if (!evidence) continue;
    return !evidence.blocksDeletion && errsOnStored(site, rule, example)
      ? { ...evidence, blocksDeletion: true }
      : evidence;
  }
  return undefined;
}

/** The places on the way to those that a rule reads, where a null may stand. */
function nullHolders({ old, path }: Pick<NodePair, "old" | "path">, reads: readonly Read[]): SchemaPath[] {
  return reads
    .flatMap(({ reference: { path: place } }) =>
      place.slice(2).map((_, end) => schemaPathAt(old, place.slice(1, end + 2))),
    )
    .filter((at) => structuralAt(old, at)?.nullable)
    .map((at) => [...path, ...at]);
}

/**
 * What the search by a rule's text passes over: a null or an unreadable string in what it reads, a status that a create drops, a value that
 * only an update brings, and an object that another version or the scale has shaped.
 */
export function oddWitness({ trial, old, path, versions }: NodePair, rule: ParsedRule): Evidence | undefined {
  const isBlamed = (fault: Fault): boolean => fault.rule === rule.written;
  const reads = readsOf(rule, old, path.length === 0);
  const holders = nullHolders({ old, path }, reads).map((at) => ({ odd: [null], at }));
  const read = reads.flatMap(({ reference, whole }) => {
    const at = [...path, ...schemaPathAt(old, reference.path.slice(1))];
    const nodes = schemaNodes(reference.node.schema).slice(0, whole ? undefined : 1);
    return nodes.map(({ schema, path: rest }) => {
      const unreadable = getOwn(UNREADABLE, schema.format ?? "");
      return { odd: [...(schema.nullable ? [null] : []), ...(unreadable ? [unreadable] : [])], at: [...at, ...rest] };
    });
  });
  let evidence = trial.judge(trial.builder.withSample(path), isBlamed);
  for (const { at, odd } of [...read, ...holders].filter((one) => one.odd.length > 0).slice(0, MAX_UNSET))
    evidence ??= trial.withValues(at, odd, isBlamed);
  const { hasStatus, scale } = versions.old;
  const isReshaped = path.length === 0 ? hasStatus || Boolean(scale) : isWrittenByScale(versions.old, path);
  if (evidence || (isUniform(versions.old) && !isReshaped)) return evidence;
  return searchAround(trial, read[0]?.at ?? path, { requests: SIDE_SEARCH, isBlamed });
}

/** The first list in a value, filled with its first item up to so many bytes. */
function packed(node: Structural, value: Json, bytes: number): Json {
  if (Array.isArray(value) && value[0] !== undefined) {
    const room = Math.floor(bytes / (stringifyJson(value[0]).length + 1));
    return new Array(Math.min(room, Number(node.maxItems ?? room))).fill(value[0]);
  }
  const [name, inner] =
    Object.entries(isObject(value) ? value : {}).find(([, one]) => stringifyJson(one).includes("[")) ?? [];
  return name === undefined
    ? value
    : withField(value as JsonObject, name, packed(childNode(node, name), inner as Json, bytes));
}

/** Values that are large in all that a rule reads. */
function* largeValues({ trial, path }: NodePair, rule: ParsedRule): Generator<Json> {
  const node = trial.nodeAt(path);
  const read = readsOf(rule, node, path.length === 0).flatMap(({ reference, whole }) => {
    const inside = whole ? schemaNodes(reference.node.schema) : [];
    return [...nodesOf(reference), ...inside.flatMap((inner) => structuralAt(reference.node, inner.path) ?? [])];
  });
  const ofSize = (size: number, hasLongText: boolean): Json => {
    const bound = (one: Structural): number => Number(one.maxItems ?? one.maxProperties ?? one.maxLength ?? size);
    const sizes = new Map(read.map((one) => [one, Math.min(bound(one), size)]));
    return new LargeValue(trial.builder.solver, { sizes, fields: new Set(read), hasLongText }).of(node);
  };
  for (const size of LARGE_SIZES) {
    for (const share of size === MAX_OBJECT_BYTES ? [8, 4, 2, 1] : [])
      yield packed(node, ofSize(1, false), size / share);
    for (const hasLongText of [false, true]) yield ofSize(size, hasLongText);
  }
}

/** Looks for a valid value on which a rule passes the limit for one evaluation. */
export function overrunWitness(site: NodePair, rule: ParsedRule): Evidence | undefined {
  const { trial, next, path, options } = site;
  const blame: Blame = (fault) => fault.rule === rule.written && fault.text.includes("call cost exceeds limit");
  const refuses = ruleRefuses({ rule, node: next, path }, options);
  const placed = trial.builder.withSample(path);
  for (const self of placed ? largeValues(site, rule) : []) {
    if (!placed || !refuses({ self, oldSelf: self })) continue;
    const object = withValueAt(placed.object, placed.at, self) as JsonObject;
    const evidence = trial.judge({ ...placed, object, ...(rule.usesOldSelf && { stored: object }) }, blame);
    if (evidence) return evidence;
  }
  return undefined;
}

/** Tries an entry of a rule's list as the node's value or key, which costs the same however long the list is. */
export function listedWitness(
  { trial, path }: NodePair,
  rule: ParsedRule,
  entry: Expr,
  refuses: (pair: { self: Json }) => boolean,
): Evidence | undefined {
  const [node, listed] = [trial.nodeAt(path), literalValue(entry)];
  if (listed === undefined) return undefined;
  const isKey = node.values !== undefined && typeof listed === "string";
  const self = isKey ? trial.builder.solver.samples.entry(node, listed) : listed;
  const isLikely = trial.builder.solver.isValid(node, self) && refuses({ self });
  return isLikely ? trial.judge(trial.builder.withValue(path, self), blameRule(rule)) : undefined;
}
