import { literalValue } from "../../analysis/clues.ts";
import { readsOf } from "../../analysis/reads.ts";
import { nodesOf } from "../../analysis/references.ts";
import type { Expr } from "../../cel/ast.ts";
import { isObject, type Json, type JsonObject, type JsonPath, valueAt, withValueAt } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import type { ParsedRule } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { schemaNodes, structuralAt } from "../../crd/walk.ts";
import { LargeValue, MAX_OBJECT_BYTES } from "../../synthesis/large-values.ts";
import type { Placed } from "../../synthesis/objects.ts";
import { ruleExamples } from "../../synthesis/rule-search.ts";
import type { NodePair } from "../site.ts";
import type { Evidence } from "../types.ts";
import { schemaPathAt } from "./other-data.ts";
import type { Blame } from "./trial.ts";

const MAX_UNSET = 4;
/** The smaller ones leave room for a list inside another, and give a shorter history. */
const LARGE_SIZES = [100, 2000, MAX_OBJECT_BYTES / 2];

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

/** What the search by a rule's text passes over: a null in what it reads, and a status that a create drops. */
export function oddWitness({ trial, old, path }: NodePair, rule: ParsedRule): Evidence | undefined {
  const blame: Blame = (fault) => fault.rule === rule.written;
  const read = readsOf(rule, old, path.length === 0).flatMap(({ reference, whole }) => {
    const at = [...path, ...schemaPathAt(old, reference.path.slice(1))];
    return [{ path: [], schema: reference.node.schema }, ...(whole ? schemaNodes(reference.node.schema) : [])]
      .filter(({ schema }) => schema.nullable)
      .map((inner) => [...at, ...inner.path]);
  });
  let evidence = trial.judge(trial.builder.withSample(path), blame);
  for (const at of read.slice(0, MAX_UNSET)) evidence ??= trial.withValues(at, [null], blame);
  return evidence;
}

/** Looks for a valid value on which a rule passes the limit for one evaluation. */
export function overrunWitness({ trial, path }: NodePair, rule: ParsedRule): Evidence | undefined {
  const node = trial.nodeAt(path);
  const read = readsOf(rule, node, path.length === 0).flatMap(({ reference, whole }) => {
    const inside = whole ? schemaNodes(reference.node.schema) : [];
    return [...nodesOf(reference), ...inside.flatMap((inner) => structuralAt(reference.node, inner.path) ?? [])];
  });
  const blame: Blame = (fault) => fault.rule === rule.written && fault.text.includes("call cost exceeds limit");
  for (const size of LARGE_SIZES) {
    const sizeOf = (one: Structural): number =>
      Math.min(Number(one.maxItems ?? one.maxProperties ?? one.maxLength ?? size), size);
    const sizes = new Map(read.map((one) => [one, sizeOf(one)]));
    for (const hasLongText of [false, true]) {
      const value = new LargeValue(trial.builder.solver, { sizes, fields: new Set(read), hasLongText }).of(node);
      const placed = trial.builder.withSample(path);
      const object = placed && (withValueAt(placed.object, placed.at, value) as JsonObject);
      const evidence = object && trial.judge({ ...placed, object, ...(rule.usesOldSelf && { stored: object }) }, blame);
      if (evidence) return evidence;
    }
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
