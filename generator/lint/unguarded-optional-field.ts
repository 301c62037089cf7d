import { literalValue } from "../analysis/clues.ts";
import { Evaluator, ruleVariables } from "../analysis/evaluation.ts";
import { asJudged, pairAt } from "../analysis/explain.ts";
import { childrenOf, type Expr } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { CelError } from "../cel/values.ts";
import { getOwn, isObject, type Json, jsonEquals, stringifyJson, valueAt, withValueAt } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath, stepsOfPlace } from "../crd/path.ts";
import { ParsedRule } from "../crd/rules.ts";
import { type RuleSite, ruleSites, selfOf } from "../crd/sites.ts";
import { isResourceField, type Structural } from "../crd/structural.ts";
import type { Kubernetes, VersionOptions } from "../kube/versions.ts";
import { objectBuilder } from "../synthesis/objects.ts";
import { type Example, requestsOf } from "../synthesis/requests.ts";
import { ruleExamples } from "../synthesis/rule-search.ts";
import type { LintCheck, LintWarning, Subject } from "./check.ts";
import { requiredMarker } from "./markers.ts";
import { type UnguardedRead, unguardedReads } from "./unguarded-reads.ts";

type Pair = { self: Json; oldSelf?: Json };

const NO_SUCH_KEY = /no such key: (\S+)/;
const ZEROS: Record<string, Json> = { string: "", integer: 0, number: 0, boolean: false, array: [] };

/** The nodes from an expression down to one of its parts. */
function wayTo(expr: Expr, part: Expr): Expr[] {
  if (expr === part) return [expr];
  const rest = childrenOf(expr).flatMap((child) => wayTo(child, part));
  return rest.length > 0 ? [expr, ...rest] : [];
}

function isConstant(expr: Expr): boolean {
  return expr.kind !== "ident" && childrenOf(expr).every(isConstant);
}

/** Such a test asks for the field, or else its zero decides: `size(x) > 0`, `x != ""`, `x == "a"`. */
function asksForPresence(expr: Expr): boolean {
  if (expr.kind === "call") return expr.name === "size";
  if (expr.kind !== "binary" || !isConstant(expr.right)) return false;
  return expr.operator === "==" || (expr.operator === "!=" && literalValue(expr.right) === "");
}

/**
 * Whether the rule only limits a field's value, and so has nothing against its absence: it orders or compares two
 * fields, or it reads the field in every object, which makes nonsense of its being optional.
 */
function limitsValueAlone({ expr }: RuleSite, read: UnguardedRead): boolean {
  const way = wayTo(expr, read.expr);
  if (way.some(asksForPresence)) return false;
  const test = way.findLast((node) => node.kind === "binary" && /^([<>=!]|in)/.test(node.operator));
  if (test?.kind === "binary" && !isConstant(test.left) && !isConstant(test.right)) {
    return /^[<>]/.test(test.operator) || !printExpression(test).includes("oldSelf");
  }
  const isChoice = (node: Expr): boolean =>
    node.kind === "conditional" ||
    node.kind === "has" ||
    (node.kind === "logic" && node.operator === "||") ||
    (node.kind === "macro" && node.name !== "all");
  return !way.some(isChoice);
}

/** A limit on a field of a nested object says nothing of whether that object must be there. */
function readsThrough({ expr }: RuleSite, read: UnguardedRead): boolean {
  const way = wayTo(expr, read.expr);
  return way.at(-2)?.kind === "select" && !way.some((node) => node.kind === "has" || asksForPresence(node));
}

/** To the Go code behind most CRDs, an absent field is a zero. The fields of an object are never absent to it. */
function zeroOf({ type, properties, required }: Structural): Json {
  if (type !== "object") return getOwn(ZEROS, type) ?? 0;
  const set = [...properties].filter(([name, field]) => required.includes(name) || field.default !== undefined);
  return Object.fromEntries(set.map(([name, field]) => [name, field.default ?? zeroOf(field)]));
}

/** The reads for want of which a rule refuses a value that it has nothing against. */
function harmfulReads(
  site: RuleSite,
  reads: readonly UnguardedRead[],
  given: Pair,
  kubernetes: Kubernetes,
): UnguardedRead[] {
  const self = selfOf(site);
  const evaluator = new Evaluator(kubernetes);
  const missed: UnguardedRead[] = [];
  let pair = given;
  const result = (): unknown =>
    self &&
    evaluator.evaluate(site.expr, ruleVariables(site.rule.written, self, kubernetes, pair.self, pair.oldSelf)).value;
  for (const read of reads) {
    const { path, node } = read.reference;
    const isUnset = isObject(valueAt(pair, path.slice(0, -1))) && valueAt(pair, path) === undefined;
    if (!isUnset || !(result() instanceof CelError)) continue;
    missed.push(read);
    pair = withValueAt(pair, path, zeroOf(node)) as Pair;
  }
  // An error is never ratcheted, so an object that fails with no change can get no label either.
  const isFrozen = given.oldSelf !== undefined && jsonEquals(given.self, given.oldSelf);
  const isUnmeant =
    missed.some((read) => readsThrough(site, read)) || missed.every((read) => limitsValueAlone(site, read));
  return isFrozen || isUnmeant || result() === true ? missed : [];
}

/** A copy of the version without the rules of a node that have unguarded reads, which would keep each other's witness away. */
function withoutSuspects(site: RuleSite): VersionModel {
  const sound = ruleSites(site).filter((one) => unguardedReads(one).length === 0);
  return site.version.withSchemaAt(site.path, {
    ...site.schema,
    "x-kubernetes-validations": sound.map(({ rule }) => rule.written),
  });
}

/** A `spec` with a field that must be given is optional by oversight alone, so it does no harm to refuse its absence. */
function isNeededSpec({ path, rule }: RuleSite, { reference }: UnguardedRead): boolean {
  if (path.length > 0 || rule.usesOldSelf || reference.path.join() !== "self,spec") return false;
  return reference.node.required.some((name) => reference.node.properties.get(name)?.default === undefined);
}

/** No controller writes a status for an object that has no spec. */
function hasStatusWithoutSpec({ object, stored = object }: Example): boolean {
  return Boolean(object.status ?? stored.status) && !(object.spec && stored.spec);
}

/** A value at the rule's node, in an object that the server refuses for nothing but an absent field. */
function findWitness(
  site: RuleSite,
  reads: UnguardedRead[],
  { kubernetes, benchOf }: Subject,
): { pair: Pair; missed: UnguardedRead[] } | undefined {
  const { rule, node, path, root, version, expr } = site;
  const options: VersionOptions = { kubernetes };
  const builder = objectBuilder(withoutSuspects(site), options);
  const { judge } = benchOf(version);
  // This is true unless the rule ends in an error.
  const erring = new ParsedRule({ ...rule.written, rule: `(${printExpression(expr)}) in [true, false]` });
  const lacking = reads.map(({ reference }) => reference.path);
  for (const example of ruleExamples({ builder, node, path, rule: erring, aim: expr, passes: false, lacking })) {
    if (path.length === 0 && root.properties.has("spec") && hasStatusWithoutSpec(example)) continue;
    const isRefusedForKeyAlone = requestsOf(example, version.hasStatus).some(({ object, ...request }) => {
      const { causes } = judge(object, request);
      return (
        causes.some((cause) => cause.rule === rule.written) && causes.every(({ message }) => NO_SUCH_KEY.test(message))
      );
    });
    if (!isRefusedForKeyAlone) continue;
    const [self, oldSelf] = pairAt(
      root,
      example.at,
      asJudged(root, example.object),
      example.stored && asJudged(root, example.stored),
    );
    const pair = oldSelf === undefined ? { self } : { self, oldSelf };
    const missed = harmfulReads(site, reads, pair, kubernetes);
    if (missed.length > 0) return { pair, missed };
  }
  return undefined;
}

function describePair({ path, expr }: RuleSite, { self, oldSelf }: Pair): string {
  const isPlain = path.length === 0 && !/\b(apiVersion|kind|metadata)\b/.test(printExpression(expr));
  const show = (value: Json): string => {
    const own = isPlain && isObject(value) && Object.entries(value).filter(([name]) => !isResourceField(name));
    return truncate(stringifyJson(own ? Object.fromEntries(own) : value), 120);
  };
  if (oldSelf === undefined) return `value ${show(self)}`;
  return jsonEquals(self, oldSelf)
    ? `update that keeps ${show(self)}`
    : `update from ${show(oldSelf)} to ${show(self)}`;
}

function cureOf(
  { path, version }: RuleSite,
  missed: readonly UnguardedRead[],
  names: readonly string[],
): Pick<LintWarning, "hint" | "marker"> {
  const fields = missed.map(({ reference }) => [
    ...path,
    ...stepsOfPlace(reference.path.slice(1), (name) => name === ""),
  ]);
  if (version.hasStatus && fields.some((field) => formatPath(field) === "status")) {
    const guards = names.map((name) => `!has(${name}) || `).join("");
    return { hint: `Let such an object through: ${guards}(…). Keep the status optional, since no new object has one.` };
  }
  return {
    hint: `Guard it with ${names.map((name) => `has(${name})`).join(" and ")}, or make the field required.`,
    marker: [...new Set(fields.map(requiredMarker))].join(" and "),
  };
}

export const unguardedOptionalField: LintCheck = {
  code: "unguarded-optional-field",
  run: (subject) =>
    subject.rules.flatMap((site) => {
      const reads = unguardedReads(site).filter((read) => !isNeededSpec(site, read));
      const witness = reads.length > 0 ? findWitness(site, reads, subject) : undefined;
      if (!witness) return [];
      const names = [...new Set(witness.missed.map(({ expr }) => printExpression(expr)))];
      return {
        message: `the rule reads the optional ${names.join(" and ")} without has(), so it fails with "no such key" on the otherwise valid ${describePair(site, witness.pair)}`,
        path: site.ruleAt,
        ...cureOf(site, witness.missed, names),
        pattern: printExpression(site.expr),
      };
    }),
};
