import type { RuleOutcome } from "../admission/index.ts";
import { storedItemFinder } from "../admission/object/correlation.ts";
import { applyDefaults } from "../admission/object/defaults.ts";
import { prune } from "../admission/object/prune.ts";
import { childrenOf, type Expr, type ExprOf } from "../cel/ast.ts";
import { LibraryValue } from "../cel/library/declare.ts";
import { printExpression } from "../cel/print.ts";
import { type CelType, DYN, INT } from "../cel/types.ts";
import { CelError, CelList, CelMap, Optional, TypeValue, type Value } from "../cel/values.ts";
import { cloneJson, type Json, type JsonPath, stringifyJson } from "../common/json.ts";
import { counted, truncate } from "../common/wording.ts";
import { declare } from "../crd/cel-types.ts";
import { childNode, childValue } from "../crd/documents.ts";
import { ruleOn } from "../crd/rules.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import { type Kubernetes, kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { Evaluator, ruleVariables, type Variables } from "./evaluation.ts";
import { jsonOfValue } from "./value-json.ts";

const MAX_LINES = 8;
const MAX_TEXT = 100;
const MAX_VALUE = 80;

const textOf = (expr: Expr): string => truncate(printExpression(expr), MAX_TEXT);

function shown(value: Value): string {
  if (value instanceof Optional && value.value === undefined) return "optional.none()";
  return truncate(stringifyJson(jsonOfValue(value)), MAX_VALUE);
}

/** The variable that a chain of selections starts from; none for any other expression. */
function variableOf(expr: Expr): string | undefined {
  if (expr.kind === "ident") return expr.name;
  return expr.kind === "select" || expr.kind === "index" ? variableOf(expr.operand) : undefined;
}

/** The variables and fields that an expression reads from outside itself. */
function accessesIn(expr: Expr): Expr[] {
  if (variableOf(expr)) return [expr];
  if (expr.kind === "has") return [];
  if (expr.kind !== "macro") return childrenOf(expr).flatMap(accessesIn);
  const isOuter = (part: Expr): boolean =>
    !expr.variables.includes(variableOf(part) as string) && childrenOf(part).every(isOuter);
  return [...accessesIn(expr.target), ...expr.args.flatMap(accessesIn).filter(isOuter)];
}

/** A part of a condition that decided its value. */
export interface DecidingPart {
  text: string;
  expr: Expr;
  variables: Variables;
  /** What the macros around it were looking at, from the outermost. */
  entries: { range: Value; key: Value }[];
}

type Definitions = ReadonlyMap<string, Expr>;

/** What a policy's `variables.name` stands for. */
export function definitionOf(expr: Expr, definitions: Definitions | undefined): Expr | undefined {
  const isVariable = expr.kind === "select" && expr.operand.kind === "ident" && expr.operand.name === "variables";
  return isVariable ? definitions?.get(expr.field) : undefined;
}

/** Follows a condition down to the parts that decided its value. */
class Explainer {
  readonly #evaluator: Evaluator;

  readonly #definitions: Definitions | undefined;

  constructor(kubernetes: Kubernetes, definitions: Definitions | undefined) {
    this.#evaluator = new Evaluator(kubernetes);
    this.#definitions = definitions;
  }

  parts(expr: Expr, variables: Variables): DecidingPart[] {
    const defined = definitionOf(expr, this.#definitions);
    if (defined) return this.parts(defined, variables);
    const value = this.#valueOf(expr, variables);
    if (expr.kind === "unary" && expr.operator === "!") return this.parts(expr.operand, variables);
    if (expr.kind === "logic") {
      const deciding = expr.terms.filter((term) => isAlike(this.#valueOf(term, variables), value));
      if (deciding.length > 0) return deciding.flatMap((term) => this.parts(term, variables));
    }
    if (expr.kind === "conditional") {
      const taken = this.#valueOf(expr.condition, variables);
      const branch = typeof taken === "boolean" ? [taken ? expr.ifTrue : expr.ifFalse] : [];
      const parts = [expr.condition, ...branch.filter(({ kind }) => kind !== "literal")];
      return parts.flatMap((part) => this.parts(part, variables));
    }
    const ofEntries = expr.kind === "macro" ? this.#macroParts(expr, value, variables) : undefined;
    return ofEntries ?? [{ text: this.#leaf(expr, value, variables), expr, variables, entries: [] }];
  }

  #valueOf(expr: Expr, variables: Variables): Value {
    return this.#evaluator.evaluate(expr, variables).value;
  }

  /** `, where a = 1, b = 2` */
  #where(parts: readonly Expr[], variables: Variables): string {
    const facts = parts.flatMap((part) => {
      const { value } = this.#evaluator.evaluate(part, variables);
      // A library's value, such as a quantity, is told by the text that it was made from.
      const isTold = !(value instanceof CelError || value instanceof LibraryValue || value instanceof TypeValue);
      return isTold ? `${textOf(part)} = ${shown(value)}` : [];
    });
    return facts.length > 0 ? `, where ${[...new Set(facts)].join(", ")}` : "";
  }

  #leaf(expr: Expr, value: Value, variables: Variables): string {
    const isComputed = (side: Expr): boolean => side.kind === "has" || accessesIn(side).length > 0;
    const sides = expr.kind === "binary" ? [expr.left, expr.right].filter(isComputed) : [];
    const parts = [...sides, ...accessesIn(expr)].filter((part) => part !== expr);
    const result = value instanceof CelError ? `fails with "${value.message}"` : `is ${shown(value)}`;
    return `${textOf(expr)} ${result}${this.#where(parts, variables)}`;
  }

  #macroParts(macro: ExprOf<"macro">, value: Value, variables: Variables): DecidingPart[] | undefined {
    const body = macro.args[0] as Expr;
    const isCount = macro.name === "exists_one" || macro.name === "existsOne";
    if (isCount && value === false) {
      const holding = [...this.#entries(macro, variables)].filter(({ inner }) => this.#valueOf(body, inner) === true);
      const where = this.#where(accessesIn(macro), variables);
      const text = `${textOf(macro)} is false: it holds for ${counted(holding.length, "entry", "entries")}${where}`;
      return [{ text, expr: macro, variables, entries: [] }];
    }
    const isDecidedByOne = value instanceof CelError || (macro.name === "all" ? value === false : value === true);
    if (!isDecidedByOne || isCostLimit(value) || (isCount && value === true)) return undefined;
    for (const { name, inner, ...entry } of this.#entries(macro, variables)) {
      if (!isAlike(this.#valueOf(body, inner), value)) continue;
      return this.parts(body, inner).map((part) => ({
        ...part,
        text: `${name}: ${part.text}`,
        entries: [entry, ...part.entries],
      }));
    }
    return undefined;
  }

  *#entries(
    macro: ExprOf<"macro">,
    variables: Variables,
  ): Generator<{ name: string; inner: Variables; range: Value; key: Value }> {
    const { type, value: range } = this.#evaluator.evaluate(macro.target, variables);
    const isList = range instanceof CelList;
    if (!isList && !(range instanceof CelMap)) return;
    const keys = isList ? Array.from({ length: range.size }, (_, index) => BigInt(index)) : range.keys();
    const keyType = isList ? INT : type.kind === "map" ? type.key : DYN;
    const itemType = type.kind === "list" ? type.item : type.kind === "map" ? type.value : DYN;
    const skipped = isList && macro.variables.length === 1 ? 1 : 0;
    const named = <T>(pair: T[]): Record<string, T> =>
      Object.fromEntries(macro.variables.map((name, index) => [name, pair[index + skipped] as T]));
    const types = { ...variables.types, ...named<CelType>([keyType, itemType]) };
    for (const key of keys) {
      const item = isList ? range.get(Number(key)) : range.find(key);
      const values = { ...variables.values, ...named([key, item]) };
      yield { name: `at ${textOf(macro.target)}[${shown(key)}]`, inner: { types, values }, range, key };
    }
  }
}

function isAlike(a: Value, b: Value): boolean {
  return a === b || (a instanceof CelError && b instanceof CelError);
}

/** No one part is to blame for that. */
function isCostLimit(value: Value): boolean {
  return value instanceof CelError && value.message.includes("cost limit exceeded");
}

export function decidingParts(
  expr: Expr,
  variables: Variables,
  kubernetes: Kubernetes,
  definitions?: Definitions,
): DecidingPart[] {
  return new Explainer(kubernetes, definitions).parts(expr, variables);
}

export function linesOf(parts: readonly DecidingPart[]): string[] {
  const lines = [...new Set(parts.map(({ text }) => text))];
  const rest = lines.length - MAX_LINES;
  return rest > 0 ? [...lines.slice(0, MAX_LINES), `and ${counted(rest, "more part")}`] : lines;
}

/** Which parts gave a condition its value, a line each: `self.a <= self.b is false, where self.a = 5, self.b = 3`. */
export function explainCondition(expr: Expr, variables: Variables, kubernetes: Kubernetes): string[] {
  return linesOf(decidingParts(expr, variables, kubernetes));
}

/** A copy of an object as rules see it: pruned and defaulted. */
export function asJudged(root: Structural, object: Json): Json {
  const copy = cloneJson(object);
  prune(copy, root, true);
  applyDefaults(copy, root);
  return copy;
}

/** The value at a place in an object, and the one that the server pairs it with in the stored object. */
export function pairAt(root: Structural, path: JsonPath, object: Json, stored?: Json): [Json, Json | undefined] {
  let [node, value, old] = [root, object, stored];
  for (const step of path) {
    value = childValue(value, step) ?? null;
    old = typeof step === "number" ? storedItemFinder(node, old)(value) : childValue(old, step);
    node = childNode(node, step);
  }
  return [value, old];
}

/** Why a rule failed or ended in an error. `object` is that of the verdict, and `root` its version's schema. */
export function explainOutcome(
  { schema, rule, path }: Pick<RuleOutcome, "schema" | "rule" | "path">,
  request: { root: Structural; object: Json; old?: Json | undefined },
  options: VersionOptions,
): string[] {
  const [root, node] = [request.root, structuralOf(schema)];
  const declared = declare(node, path.length === 0 || node.embedded);
  const { expr } = ruleOn(node, rule);
  if (!declared || !expr) return [];
  const stored = request.old === undefined ? undefined : asJudged(root, request.old);
  const kubernetes = kubernetesOf(options);
  const variables = ruleVariables(rule, declared, kubernetes, ...pairAt(root, path, request.object, stored));
  return explainCondition(expr, variables, kubernetes);
}
