import { contradict } from "../../analysis/contradiction.ts";
import { readsOf, ruleScope } from "../../analysis/reads.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import type { Expr } from "../../cel/ast.ts";
import { printExpression } from "../../cel/print.ts";
import { type Json, type JsonObject, type JsonPath, stringifyJson, valueAt } from "../../common/json.ts";
import { truncate } from "../../common/wording.ts";
import { escapeProperty } from "../../crd/cel-names.ts";
import type { VersionModel } from "../../crd/model.ts";
import { formatPath, type SchemaPath, stepsOfPlace } from "../../crd/path.ts";
import { ParsedRule, rulesOn } from "../../crd/rules.ts";
import type { RuleSite } from "../../crd/sites.ts";
import { isResourceField, type Structural } from "../../crd/structural.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Example } from "../../synthesis/requests.ts";
import type { LintCheck, LintWarning, Subject } from "../check.ts";
import { requiredMarker, ruleMarker } from "../markers.ts";
import type { Bench } from "./bench.ts";

/** A field whose absence leaves a transition rule nothing to compare. */
interface Gap {
  path: SchemaPath;
  name: string;
  node: Structural;
  /** Whether it can be left out. If not, it can be null. */
  isOptional: boolean;
}

type Gaps = readonly [Gap, ...Gap[]];

/** A rule in a status guards against the controller's own slips, and no user sets out to get around it. */
function isControllersOwn({ root, hasStatus }: VersionModel, path: SchemaPath): boolean {
  const nodes = nodesOn(root, path);
  return path.some(
    (step, depth) =>
      step.kind === "property" && step.name === "status" && (depth === 0 ? hasStatus : nodes[depth]?.embedded),
  );
}

function gapAt({ root, version }: RuleSite, path: SchemaPath): Gap[] {
  const [first, step, nodes] = [path[0], path.at(-1), nodesOn(root, path)];
  const [parent, node] = [nodes[path.length - 1], nodes[path.length]];
  if (first?.kind !== "property" || step?.kind !== "property" || !parent || !node) return [];
  if (isResourceField(first.name) || isControllersOwn(version, path)) return [];
  const isOptional = !parent.required.includes(step.name) && node.default === undefined;
  return isOptional || node.nullable ? [{ path, name: step.name, node, isOptional }] : [];
}

/** The rule's node, the objects above it up to an item or an entry, which may come and go, and the fields that it reads. */
function gapsOf(site: RuleSite): Gap[] {
  const { rule, node, path } = site;
  const top = path.findLastIndex(({ kind }) => kind !== "property") + 1;
  const above = path.map((_, index) => path.slice(0, path.length - index)).slice(0, path.length - top);
  const read = readsOf(rule, node, path.length === 0).flatMap(
    ({
      reference: {
        path: [name, ...place],
      },
    }) => {
      const end = place.findIndex((step) => typeof step !== "string" || step === "");
      const steps = name === "oldSelf" ? stepsOfPlace(end < 0 ? place : place.slice(0, end)) : [];
      return steps.map((_, index) => [...path, ...steps.slice(0, steps.length - index)]);
    },
  );
  const distinct = new Map([...above, ...read].map((one) => [formatPath(one), one]));
  // Most CRDs leave `spec` optional, and their controllers do nothing for an object without it.
  if (path.length > 1 || above.length === 0 || read.length > 0) distinct.delete("spec");
  return [...distinct.values()].flatMap((one) => gapAt(site, one));
}

function forbidsChange(expr: Expr): boolean {
  if (expr.kind === "logic") return expr.operator === "&&" && expr.terms.some(forbidsChange);
  return ["self == oldSelf", "oldSelf == self"].includes(printExpression(expr));
}

/** `self == oldSelf || self == ""` means to let a value be cleared, and `self == oldSelf || isIP(self)` to keep an old one. */
function allowsChange(expr: Expr): boolean {
  if (expr.kind !== "logic" || expr.operator !== "||") return false;
  return expr.terms.some(forbidsChange) && expr.terms.some((term) => !/\boldSelf\b/.test(printExpression(term)));
}

/** Whether the rules above a field are proved to refuse an update that only removes it. That spares a search. */
function isKept({ root }: RuleSite, { path }: Gap): boolean {
  const top = path.findLastIndex(({ kind }) => kind !== "property") + 1;
  const names = path.map((step) => (step.kind === "property" ? (escapeProperty(step.name) ?? "") : ""));
  return nodesOn(root, path.slice(0, -1)).some((node, depth) => {
    const exprs =
      depth < top
        ? []
        : rulesOn(node).flatMap(({ written, canonical }) => (!written.optionalOldSelf && canonical) || []);
    if (exprs.length === 0 || exprs.some(forbidsChange)) return exprs.length > 0;
    const ways = names.slice(depth).map((_, index) => names.slice(depth, depth + index + 1).join("."));
    const facts = ways.map((way) => `has(oldSelf.${way}) && ${way === ways.at(-1) ? "!" : ""}has(self.${way})`);
    const removal = new ParsedRule({ rule: facts.join(" && ") }).canonical;
    return removal && contradict([removal, ...exprs], ruleScope({ rule: "" }, node, depth === 0));
  });
}

/** `self == oldSelf` on an optional field that no transition rule above looks at needs no history to show it. */
function isPlainlyOpen({ root, expr, path }: RuleSite, gap: Gap): boolean {
  if (gap.path.length !== path.length || !gap.isOptional || !forbidsChange(expr)) return false;
  return !rulesReading(root, path).some(({ rule, depth }) => depth < path.length && rule.usesOldSelf);
}

function placeOf(gap: Gap, { path }: RuleSite, at: JsonPath): JsonPath {
  return [
    ...at.slice(0, gap.path.length),
    ...gap.path.slice(path.length).map((step) => (step.kind === "property" ? step.name : "")),
  ];
}

/** Whether the rule refuses an update, and the server takes it in two steps, with the field unset in between. */
function getsAround(site: RuleSite, gap: Gap, { stored, object, at }: Example, bench: Bench): boolean {
  const place = placeOf(gap, site, at);
  if (!stored || [stored, object].some((one) => valueAt(one, place) === undefined)) return false;
  const { version, builder } = bench;
  const life = bench.newLife();
  if (!life.write(stored, version) || life.write(object, version)) return false;
  if (!life.refusal?.causes.some((cause) => cause.rule === site.rule.written)) return false;
  const blank = builder.solver.samples.put(builder.root, stored, place, gap.isOptional ? undefined : null);
  return life.write(blank as JsonObject, version) && life.write(object, version);
}

function cureOf([{ path, name, isOptional }, ...others]: Gaps): Pick<LintWarning, "hint" | "marker"> {
  const field = escapeProperty(name) ?? name;
  const keeps = `!has(oldSelf.${field}) || has(self.${field})`;
  const marker = ruleMarker(path.slice(0, -1), keeps);
  const likewise =
    others.length > 0 ? ` Do likewise for ${others.map((gap) => formatPath(gap.path)).join(" and ")}.` : "";
  return {
    hint: `Make ${formatPath(path)} ${isOptional ? "required" : "not nullable"}, or give its parent the rule ${keeps}.${likewise}`,
    marker: isOptional ? `${requiredMarker(path)}, or ${marker}` : marker,
  };
}

/** The gaps that get around a rule, and the warning that tells of them. */
function openGaps(site: RuleSite, gaps: readonly Gap[], { benchOf }: Subject): [Gaps, LintWarning] | undefined {
  const plain = gaps.find((gap) => isPlainlyOpen(site, gap));
  if (plain) {
    const message = `self == oldSelf does not make the optional field ${JSON.stringify(plain.name)} immutable: it can be unset, then set to another value`;
    return [[plain], { message, path: site.ruleAt, pattern: "any field", ...cureOf([plain]) }];
  }
  const doubtful = gaps.filter((gap) => !isKept(site, gap));
  if (doubtful.length === 0) return undefined;
  const bench = benchOf(site.version);
  for (const example of bench.failing(site, site.rule)) {
    const [gap, ...others] = doubtful.filter((one) => getsAround(site, one, example, bench));
    if (!gap) continue;
    const place = gap.path.length > site.path.length ? placeOf(gap, site, example.at) : example.at;
    const show = (object: Json | undefined): string => truncate(stringifyJson(valueAt(object, place)), 80);
    const step = `${gap.isOptional ? "unset" : "write null to"} ${formatPath(gap.path)}`;
    const message = `the rule refuses the change from ${show(example.stored)} to ${show(example.object)}, but two updates make it: ${step}, then set it again`;
    return [[gap, ...others], { message, path: site.ruleAt, ...cureOf([gap, ...others]) }];
  }
  return undefined;
}

export const unsetAndSet: LintCheck = {
  code: "immutable-optional-field",
  run: (subject) => {
    // One cure closes a gap for all the rules under it.
    const told = new Set<string>();
    return subject.rules.flatMap((site) => {
      const keyOf = ({ path }: Gap): string => `${site.version.index} ${formatPath(path)}`;
      const gaps =
        site.rule.usesOldSelf && !allowsChange(site.expr) && !isControllersOwn(site.version, site.path)
          ? gapsOf(site).filter((gap) => !told.has(keyOf(gap)))
          : [];
      const [open = [], warning] = (gaps.length > 0 && openGaps(site, gaps, subject)) || [];
      for (const gap of open) told.add(keyOf(gap));
      return warning ?? [];
    });
  },
};
