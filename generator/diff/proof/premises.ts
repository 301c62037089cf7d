import { entails, isTotal } from "../../analysis/entailment.ts";
import type { Scopes } from "../../analysis/formula.ts";
import { Guarantees, isAlwaysThere } from "../../analysis/guarantees.ts";
import { gainsDefaultElsewhere } from "../../analysis/holding.ts";
import { ruleOfKeywords } from "../../analysis/keyword-rules.ts";
import { liftedRule } from "../../analysis/lifting.ts";
import { readsOf, ruleScope } from "../../analysis/reads.ts";
import { runsRules } from "../../analysis/running.ts";
import { printExpression } from "../../cel/print.ts";
import { type JsonPath, jsonEquals } from "../../common/json.ts";
import { escapeProperty } from "../../crd/cel-names.ts";
import type { VersionModel } from "../../crd/model.ts";
import { formatPath, type SchemaPath, type SchemaStep } from "../../crd/path.ts";
import { ParsedRule, rulesOn } from "../../crd/rules.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import { childOf, childrenIn, isTypedFormat, nodesOn, structuralAt } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";

/** Keeps the work for one rule the same however many others there are. */
const MAX_PREMISES = 16;

/** The keywords that the prover does not read from a node itself. */
const SAID_AS_RULES = ["allOf", "anyOf", "oneOf", "not", "pattern"] as const;

interface Proof {
  given?: readonly ParsedRule[];
  isKeyword?: boolean;
  /** False for a check that the server also makes of a value that is unchanged. */
  isRatcheted?: boolean;
  /** The rule that the goal takes the place of, which is tried first. */
  hint?: ParsedRule | undefined;
}

interface Premise {
  rule: ParsedRule;
  /** The places that it reads, from its node. */
  places: JsonPath[];
}

/** A transition rule says nothing of a create, and `optionalOldSelf` changes what `oldSelf` is. */
function runsWhenever(premise: ParsedRule, rule: ParsedRule): boolean {
  return (
    !premise.usesOldSelf ||
    (rule.usesOldSelf && Boolean(premise.written.optionalOldSelf) === Boolean(rule.written.optionalOldSelf))
  );
}

function placesOf(rule: ParsedRule, node: Structural, path: SchemaPath): JsonPath[] {
  return readsOf(rule, node, path.length === 0).map(({ reference }) => reference.path.slice(1));
}

/** A keyword finds a time or bytes present even where `has()` fails to read them. */
function mayMisread(rule: ParsedRule, node: Structural, path: SchemaPath): boolean {
  return readsOf(rule, node, path.length === 0).some(({ reference }) => isTypedFormat(reference.node.format));
}

function stepFor(node: Structural, key: string | number): SchemaStep {
  return typeof key === "number"
    ? { kind: "items" }
    : node.values
      ? { kind: "values" }
      : { kind: "property", name: key };
}

/** An object that equals the stored one does so in each field that `==` can find. */
function fixedField(name: string | number | undefined): ParsedRule[] {
  const isFound = typeof name === "string" && escapeProperty(name) === name;
  const lifted = isFound && liftedRule(new ParsedRule({ rule: "self == oldSelf" }), { kind: "property", name });
  return lifted ? [lifted] : [];
}

/** The type that rules take a value for. An integer or a string stays one under `x-kubernetes-int-or-string`. */
export function looksAlike(old: Structural, next: Structural): boolean {
  const typed = ({ format, type }: Structural): string => (type === "string" && isTypedFormat(format) ? format : "");
  const isWidened = next.intOrString && (old.intOrString || old.type === "integer" || old.type === "string");
  return typed(old) === typed(next) && (isWidened || (old.type === next.type && old.intOrString === next.intOrString));
}

/** Proves claims about the objects of one version, as its successor's checks will see them. */
export class Premises {
  readonly #version: VersionModel;
  readonly #successor: VersionModel;
  readonly #kubernetes: Kubernetes;
  readonly #premises = new Map<string, Premise[]>();
  readonly #guarantees: Guarantees;

  constructor(version: VersionModel, successor: VersionModel, kubernetes: Kubernetes) {
    this.#version = version;
    this.#successor = successor;
    this.#kubernetes = kubernetes;
    this.#guarantees = new Guarantees(version, successor, kubernetes);
  }

  /** What is true of every value at a path, through whichever version it came. */
  nodeAt(path: SchemaPath): Structural {
    return this.#guarantees.at(path) ?? structuralOf({ "x-kubernetes-preserve-unknown-fields": true, nullable: true });
  }

  /** False for a field that no old object has, and that gets no default. */
  isDescribed(path: SchemaPath): boolean {
    return this.#guarantees.at(path) !== undefined;
  }

  /** The rules of the version's own node, if they run. */
  rulesAt(path: SchemaPath): readonly ParsedRule[] {
    const { root } = this.#version;
    const node = structuralAt(root, path);
    return node?.rules.length && runsRules(root, path, this.#kubernetes) ? rulesOn(node) : [];
  }

  scopesAt(path: SchemaPath, { written }: ParsedRule): Scopes {
    const old = this.nodeAt(path);
    const next = structuralAt(this.#successor.root, path) ?? old;
    return { old: ruleScope(written, old, path.length === 0), next: ruleScope(written, next, path.length === 0) };
  }

  /** Whether a rule on that node never ends in an error, which the server would not ratchet. */
  isTotal(path: SchemaPath, rule: ParsedRule): boolean {
    return rule.canonical !== undefined && isTotal(rule.canonical, this.scopesAt(path, rule));
  }

  /**
   * Whether a rule on that node refuses nothing that was accepted. `given` may be taken as true. A keyword that is
   * said as a rule cannot end in an error.
   */
  proves(
    path: SchemaPath,
    goal: ParsedRule,
    { given = [], isKeyword = false, isRatcheted = true, hint }: Proof = {},
  ): boolean {
    // An object from another version may fail the node's own rules. It then passes by ratcheting, and so does the goal.
    const ratchets = isRatcheted && !goal.usesOldSelf && (isKeyword || this.isTotal(path, goal));
    const own = this.#stated(path, "own").filter(({ rule }) => rule.usesOldSelf || ratchets);
    let [claim, assumed]: [ParsedRule | undefined, readonly ParsedRule[]] = [goal, given];
    const top = nodesOn(this.#version.root, path.slice(0, -1)).findIndex(
      ({ rules, schema }) => rules.length > 0 || SAID_AS_RULES.some((name) => schema[name]),
    );
    for (let depth = path.length; claim; depth--) {
      if (this.#entails(path.slice(0, depth), claim, depth === path.length ? own : [], assumed, hint)) return true;
      if (top < 0 || depth <= top) break;
      [claim, assumed] = [liftedRule(claim, path[depth - 1] as SchemaStep), []];
    }
    return false;
  }

  #entails(
    path: SchemaPath,
    goal: ParsedRule,
    own: readonly Premise[],
    given: readonly ParsedRule[],
    hint: ParsedRule | undefined,
  ): boolean {
    const places = placesOf(goal, structuralAt(this.#successor.root, path) ?? this.nodeAt(path), path);
    const fields = new Set(places.map(([first]) => first));
    const isRelevant = ({ places: read }: Premise): boolean =>
      fields.has(undefined) || read.some(([first]) => first === undefined || fields.has(first));
    const stated = [...this.#stated(path, "sure"), ...own].filter(isRelevant).map(({ rule }) => rule);
    const isFixed = stated.some(({ canonical }) => canonical && printExpression(canonical) === "self == oldSelf");
    const usable = [
      ...stated,
      ...(isFixed ? [...fields].flatMap(fixedField) : []),
      ...this.#fromBelow(path, places),
    ].filter((rule) => runsWhenever(rule, goal));
    const likeliest = usable.filter(({ meaning }) => meaning === hint?.meaning || meaning === goal.meaning);
    const distinct = new Map([...given, ...likeliest, ...usable].map((rule) => [rule.meaning, rule.canonical]));
    const premises = [...distinct.values()].slice(0, MAX_PREMISES).flatMap((expr) => expr ?? []);
    return goal.canonical !== undefined && entails(premises, goal.canonical, this.scopesAt(path, goal));
  }

  /** What the nodes on the way to some places say, as rules of the node above them. */
  #fromBelow(path: SchemaPath, places: readonly JsonPath[]): ParsedRule[] {
    const node = this.nodeAt(path);
    return [...new Set(places.flatMap(([first]) => first ?? []))].flatMap((key) => {
      const step = stepFor(node, key);
      const child = childOf(node, step);
      if (!child || (child.nullable && step.kind !== "property")) return [];
      const [at, deeper] = [[...path, step], places.filter(([first]) => first === key).map((place) => place.slice(1))];
      const rules = [...this.#stated(at, "sure").map(({ rule }) => rule), ...this.#fromBelow(at, deeper)];
      return rules.slice(0, MAX_PREMISES).flatMap((rule) => liftedRule(rule, step) ?? []);
    });
  }

  /** What a node says that the upgrade leaves true: in the version's own schema, or in that which is guaranteed. */
  #stated(path: SchemaPath, source: "own" | "sure"): Premise[] {
    const key = `${source} ${formatPath(path)}`;
    const known = this.#premises.get(key);
    if (known) return known;
    const node = (source === "own" && structuralAt(this.#version.root, path)) || this.nodeAt(path);
    const keywords = SAID_AS_RULES.flatMap(
      (name) => (node.schema[name] && ruleOfKeywords({ [name]: node.schema[name] }, node)) || [],
    ).filter((rule) => !mayMisread(rule, node, path));
    const premises = [...(source === "own" ? this.rulesAt(path) : rulesOn(node)), ...keywords]
      .filter((rule) => this.#seesTheSame(path, rule))
      .map((rule) => ({ rule, places: placesOf(rule, node, path) }));
    this.#premises.set(key, premises);
    return premises;
  }

  /** Whether all that a rule reads looks the same under the successor, with no new default or type. */
  #seesTheSame(path: SchemaPath, rule: ParsedRule): boolean {
    const start = structuralAt(this.#version.root, path);
    if (!start) return false;
    return readsOf(rule, start, path.length === 0).every(({ reference, whole }) => {
      let at = path;
      for (const key of reference.path.slice(1)) {
        const holder = structuralAt(this.#version.root, at);
        // The names of a resource are read whether or not they are declared.
        if (!holder || !childOf(holder, stepFor(holder, key))) return true;
        at = [...at, stepFor(holder, key)];
        if (!this.#isUnmoved(at, false)) return false;
      }
      return this.#isUnmoved(at, whole, at !== path);
    });
  }

  #isUnmoved(path: SchemaPath, isWhole: boolean, heedsDefault = true): boolean {
    const [old, next] = [structuralAt(this.#version.root, path), structuralAt(this.#successor.root, path)];
    if (!next) return true;
    const isSame =
      jsonEquals(old?.default, next.default) && !gainsDefaultElsewhere(this.#version, this.#successor, path);
    const keepsDefault = !heedsDefault || isSame || isAlwaysThere(this.#version, path);
    if (!old || !keepsDefault) return keepsDefault;
    if (!looksAlike(old, next) || old.listType.replace("atomic", "") !== next.listType.replace("atomic", ""))
      return false;
    if (!isWhole) return true;
    return childrenIn(next).every(([step]) => this.#isUnmoved([...path, step], true));
  }
}
