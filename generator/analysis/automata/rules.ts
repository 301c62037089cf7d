import { type BinaryOperator, type Expr, type ExprOf, MIRRORED } from "../../cel/ast.ts";
import { stringLiteral } from "../../cel/membership.ts";
import { Language } from "./language.ts";
import { patternLanguage } from "./pattern.ts";

/** A string computed from the variable. It maps a set of its own values to the values of the variable that give them. */
type Derived = (values: Language) => Language;

interface Scope {
  variable: string;
  /** The variables of macros over literal lists, at one of their values. */
  constants: ReadonlyMap<string, string>;
}

class Undecidable extends Error {}

const PREFIX_PATTERNS = new Set(["^([^/]+)", "^[^/]+", "^([^/]*)", "^[^/]*"]);
const MAX_UNROLLED = 64;

function undecidable(): never {
  throw new Undecidable();
}

function constantOf(expr: Expr | undefined, scope: Scope): string | undefined {
  if (expr?.kind === "ident") return scope.constants.get(expr.name);
  return stringLiteral(expr);
}

function constantsOf(expr: Expr, scope: Scope): string[] {
  if (expr.kind !== "list") return undecidable();
  return expr.items.map(({ value, optional }) => (optional ? undefined : constantOf(value, scope)) ?? undecidable());
}

function integerOf(expr: Expr): number | undefined {
  return expr.kind === "literal" && expr.type === "int" ? Number(expr.value) : undefined;
}

/** The `s` of `s.find("^([^/]+)")` and of `s.split("/")[0]`, which both give the text before the first slash. */
function prefixSource(expr: Expr, scope: Scope): Expr | undefined {
  const isSplit = expr.kind === "index" && !expr.optional && integerOf(expr.index) === 0;
  const call = isSplit ? expr.operand : expr;
  if (call.kind !== "call" || call.args.length !== 1) return undefined;
  const argument = constantOf(call.args[0], scope) ?? "";
  const isPrefix = isSplit
    ? call.name === "split" && argument === "/"
    : call.name === "find" && PREFIX_PATTERNS.has(argument);
  return isPrefix ? call.target : undefined;
}

function derive(expr: Expr, scope: Scope): Derived {
  if (expr.kind === "ident" && expr.name === scope.variable && !scope.constants.has(expr.name))
    return (values) => values;
  if (expr.kind === "binary" && expr.operator === "+") {
    const before = constantOf(expr.left, scope);
    const after = before === undefined ? (constantOf(expr.right, scope) ?? undecidable()) : "";
    const inner = derive(before === undefined ? expr.left : expr.right, scope);
    return (values) => inner(values.between(before ?? "", after));
  }
  const whole = derive(prefixSource(expr, scope) ?? undecidable(), scope);
  const rest = Language.of("").union(Language.of("/").followedBy(Language.all()));
  return (values) => whole(values.intersect(Language.without("/")).followedBy(rest));
}

function sizesWhere(operator: BinaryOperator, bound: number): Language {
  if (operator === "==") return Language.sized(bound, bound);
  if (operator === "!=") return Language.sized(bound, bound).complement();
  if (operator === "<" || operator === "<=") return Language.sized(0, operator === "<" ? bound - 1 : bound);
  return operator === ">" || operator === ">=" ? Language.sized(operator === ">" ? bound + 1 : bound) : undecidable();
}

function comparison({ operator, left, right }: ExprOf<"binary">, scope: Scope): Language {
  if (operator === "in") return derive(left, scope)(Language.of(...constantsOf(right, scope)));
  const isMirrored = left.kind === "literal" || constantOf(left, scope) !== undefined;
  const [subject, other] = isMirrored ? [right, left] : [left, right];
  const bound = integerOf(other);
  if (bound !== undefined && subject.kind === "call" && subject.name === "size") {
    const [measured, extra] = subject.target ? [subject.target, ...subject.args] : subject.args;
    const sizes = sizesWhere((isMirrored && MIRRORED[operator]) || operator, bound);
    return measured && !extra ? derive(measured, scope)(sizes) : undecidable();
  }
  const equal = derive(subject, scope)(Language.of(constantOf(other, scope) ?? undecidable()));
  if (operator === "==") return equal;
  return operator === "!=" ? equal.complement() : undecidable();
}

function valuesPassing(name: string, argument: string): Language {
  const [anything, text] = [Language.all(), Language.of(argument)];
  if (name === "startsWith") return text.followedBy(anything);
  if (name === "endsWith") return anything.followedBy(text);
  if (name === "contains") return anything.followedBy(text, anything);
  return (name === "matches" && patternLanguage(argument)) || undecidable();
}

function call({ name, target, args }: ExprOf<"call">, scope: Scope): Language {
  const [subject, argument, extra] = target ? [target, ...args] : args;
  if (!subject || extra || (!target && name !== "matches")) return undecidable();
  return derive(subject, scope)(valuesPassing(name, constantOf(argument, scope) ?? undecidable()));
}

function combine(operator: "&&" | "||", terms: readonly Language[]): Language {
  if (operator === "||")
    return combine(
      "&&",
      terms.map((term) => term.complement()),
    ).complement();
  return terms.reduce((all, term) => all.intersect(term), Language.all());
}

/** `["a", "b"].exists(p, self.startsWith(p))` is one term for each item. */
function unrolled({ name, target, variables, args: [body] }: ExprOf<"macro">, scope: Scope): Language {
  const items = constantsOf(target, scope);
  const [variable, second] = variables;
  if ((name !== "all" && name !== "exists") || !variable || second || !body || items.length > MAX_UNROLLED)
    undecidable();
  const at = (item: string): Scope => ({ ...scope, constants: new Map(scope.constants).set(variable, item) });
  return combine(
    name === "all" ? "&&" : "||",
    items.map((item) => truthOf(body, at(item))),
  );
}

/** The values of the variable that make an expression true. None of these forms can end in an error. */
function truthOf(expr: Expr, scope: Scope): Language {
  switch (expr.kind) {
    case "literal":
      if (expr.type !== "bool") return undecidable();
      return expr.value ? Language.all() : Language.of();
    case "unary":
      return expr.operator === "!" ? truthOf(expr.operand, scope).complement() : undecidable();
    case "logic":
      return combine(
        expr.operator,
        expr.terms.map((term) => truthOf(term, scope)),
      );
    case "conditional": {
      const condition = truthOf(expr.condition, scope);
      return truthOf(expr.ifTrue, scope).intersect(condition).union(truthOf(expr.ifFalse, scope).minus(condition));
    }
    case "binary":
      return comparison(expr, scope);
    case "call":
      return call(expr, scope);
    case "macro":
      return unrolled(expr, scope);
    default:
      return undecidable();
  }
}

function isSelf(expr: Expr): boolean {
  return expr.kind === "ident" && expr.name === "self";
}

/** The keys that pass, for a rule that says of a map that each key must. With `negated`, the rule is `!expr`. */
function everyKey(expr: Expr, negated: boolean): Language {
  if (expr.kind === "unary" && expr.operator === "!") return everyKey(expr.operand, !negated);
  if (expr.kind === "logic" && expr.operator === (negated ? "||" : "&&")) {
    return combine(
      "&&",
      expr.terms.map((term) => everyKey(term, negated)),
    );
  }
  if (expr.kind === "literal" && expr.value === !negated) return Language.all();
  const scope = { variable: "", constants: new Map<string, string>() };
  if (negated && expr.kind === "binary" && expr.operator === "in" && isSelf(expr.right)) {
    return Language.of(constantOf(expr.left, scope) ?? undecidable()).complement();
  }
  if (expr.kind !== "macro" || expr.name !== (negated ? "exists" : "all") || !isSelf(expr.target)) return undecidable();
  const keys = truthOf(expr.args[0] ?? undecidable(), { ...scope, variable: expr.variables[0] ?? "" });
  return negated ? keys.complement() : keys;
}

function decided(translate: () => Language): Language | undefined {
  try {
    const language = translate();
    return language.isKnown ? language : undefined;
  } catch (thrown) {
    if (thrown instanceof Undecidable) return undefined;
    throw thrown;
  }
}

/** The values that a rule on a string accepts; none outside the decidable forms. The string must have no CEL format. */
export function stringsAccepted(rule: Expr): Language | undefined {
  return decided(() => truthOf(rule, { variable: "self", constants: new Map() }));
}

/** For a rule that accepts a map just when it accepts each of its keys, those keys; otherwise none. */
export function keysAccepted(rule: Expr): Language | undefined {
  return decided(() => everyKey(rule, false));
}
