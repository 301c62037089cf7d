import { literalValue } from "../analysis/clues.ts";
import { ruleTypes } from "../analysis/evaluation.ts";
import { ruleScope } from "../analysis/reads.ts";
import { bodyScope, referenceOf, type Scope } from "../analysis/references.ts";
import { childrenOf, type Expr } from "../cel/ast.ts";
import { check } from "../cel/check.ts";
import { formatType } from "../cel/checker/unify.ts";
import type { CompileError } from "../cel/compile-errors.ts";
import { functionNames } from "../cel/library/index.ts";
import { parse } from "../cel/parse.ts";
import { compileRegex } from "../cel/regex.ts";
import { nearest } from "../common/nearest.ts";
import { counted } from "../common/wording.ts";
import { METADATA_HINT, POLICY_METADATA } from "../config/enforcement.ts";
import { escapeProperty } from "../crd/cel-names.ts";
import { type Declared, declare } from "../crd/cel-types.ts";
import type { Structural } from "../crd/structural.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { Advice } from "./check.ts";

type ExplainedError = CompileError & { hint?: string | undefined };

const MAX_LISTED = 12;
const MACROS = ["has", "all", "exists", "exists_one", "map", "filter"];
const OPERATOR = /'[_@!-]([^\w']+|in|_)_?'/;
/** What other languages write, and CEL's word for it. */
const FOREIGN_WORDS = new Map(
  Object.entries({
    ...{ len: "size", length: "size", count: "size", any: "exists", some: "exists", every: "all" },
    ...{ includes: "contains", hasPrefix: "startsWith", hasSuffix: "endsWith", match: "matches" },
    ...{ toLowerCase: "lowerAscii", toUpperCase: "upperAscii", and: "&&", or: "||", "=": "==" },
  }),
);
const LOOKAROUND = /\(\?<?[=!]/;

/** What RE2 lacks of other engines' syntax, if a pattern that it refuses uses that. */
export function patternHint(pattern: string): string | undefined {
  if (LOOKAROUND.test(pattern))
    return "RE2 has no lookahead or lookbehind. In a rule, test twice: self.matches('a') && !self.matches('b').";
  return /\\[1-9](?!\d)/.test(pattern) ? "RE2 has no backreferences." : undefined;
}

/** Each node of an expression, with the variables that it sees. */
function scoped(expr: Expr, scope: Scope): { expr: Expr; scope: Scope }[] {
  const inner = (child: Expr): Scope =>
    expr.kind === "macro" && child !== expr.target ? bodyScope(expr, scope) : scope;
  return [{ expr, scope }, ...childrenOf(expr).flatMap((child) => scoped(child, inner(child)))];
}

function suggest(name: string | undefined): string | undefined {
  return name && `did you mean ${JSON.stringify(name)}?`;
}

/** The metadata of the whole object, for a rule at its root. */
function ownMetadata(scope: Scope): Structural | undefined {
  const self = scope.get("self")?.node;
  return self && !self.embedded && self.properties.has("apiVersion") ? self.properties.get("metadata") : undefined;
}

function fieldHint(name: string, owner: Expr, scope: Scope): string | undefined {
  const node = referenceOf(owner, scope)?.node;
  if (POLICY_METADATA.includes(name) && node && node === ownMetadata(scope)) return METADATA_HINT;
  const fields = [...((node && declare(node)?.fields?.keys()) ?? [])];
  const escaped = escapeProperty(name) ?? name;
  // `self.a-b` reads as a subtraction.
  const dashed = fields.find((field) => field === escaped || field.startsWith(`${name}__dash__`));
  if (node?.properties.has(name) && !dashed) return "A rule cannot see a field that has no type.";
  const listed = fields.length > 0 && fields.length <= MAX_LISTED ? `The fields are ${fields.join(", ")}.` : undefined;
  return suggest(dashed ?? nearest(name, fields)) ?? listed;
}

function nameHint(name: string, expr: Expr, scope: Scope, kubernetes: Kubernetes): string | undefined {
  if (expr.kind === "call") {
    const known = [...functionNames(kubernetes).map((full) => full.slice(full.lastIndexOf(".") + 1)), ...MACROS];
    if (MACROS.includes(name)) return `The macro ${name} does not take these arguments.`;
    return suggest(
      FOREIGN_WORDS.get(name) ??
        nearest(
          name,
          known.filter((one) => one !== name && /^\w+$/.test(one)),
        ),
    );
  }
  const isField = scope.get("self")?.node.properties.has(name);
  return suggest(isField ? `self.${name}` : nearest(name, scope.keys()));
}

function causeOf(
  { message, offset }: CompileError,
  source: string,
  nodes: ReturnType<typeof scoped>,
  kubernetes: Kubernetes,
): ExplainedError {
  const [, kind, name = ""] = /^(undefined field|undeclared reference to) '([^']*)'/.exec(message) ?? [];
  for (const { expr, scope } of nodes.filter((node) => node.expr.offset === offset)) {
    if (kind === "undefined field" && (expr.kind === "select" || expr.kind === "has"))
      return {
        offset: source.indexOf(name, expr.kind === "has" ? expr.operand.offset + 1 : offset),
        message,
        hint: fieldHint(name, expr.operand, scope),
      };
    const start = expr.kind === "call" ? Math.max(0, offset - expr.name.length) : offset;
    if (kind === "undeclared reference to")
      return {
        offset: start,
        message: `undeclared reference to '${name}'`,
        hint: nameHint(name, expr, scope, kubernetes),
      };
  }
  const word =
    /^Syntax error|does not support field selection/.test(message) && /^\.?(\w+|=)/.exec(source.slice(offset));
  return {
    offset,
    hint: suggest(word ? FOREIGN_WORDS.get(word[1] as string) : undefined),
    message: message
      .replace(/^Syntax error: /, "syntax error: ")
      .replace(OPERATOR, "'$1'")
      .replaceAll("selfType", "self"),
  };
}

/** The server names no cause for a pattern of `matches`, and no place for one of `find`. */
function patternCause(nodes: ReturnType<typeof scoped>): ExplainedError | undefined {
  for (const { expr } of nodes) {
    const literal =
      expr.kind === "call" && /^(matches|find|findAll)$/.test(expr.name) && expr.args[expr.target ? 0 : 1];
    const pattern = literal && literalValue(literal);
    const failure = typeof pattern === "string" && compileRegex(pattern);
    if (!literal || typeof failure !== "string") continue;
    return { offset: literal.offset, message: failure, hint: patternHint(pattern as string) };
  }
  return undefined;
}

function causesOf(
  source: string,
  rule: ValidationRule,
  self: Declared,
  wanted: string | undefined,
  kubernetes: Kubernetes,
): ExplainedError[] {
  const parsed = parse(source, kubernetes);
  if (!parsed.ok) return parsed.errors.map((error) => causeOf(error, source, [], kubernetes));
  const nodes = scoped(parsed.expr, ruleScope(rule, self.node, false));
  const checked = check(parsed, ruleTypes(rule, self));
  const pattern = patternCause(nodes);
  if (!checked.ok)
    return checked.errors.map((error) =>
      error.offset === pattern?.offset ? pattern : causeOf(error, source, nodes, kubernetes),
    );
  if (wanted === undefined || checked.type.kind === wanted) return pattern ? [pattern] : [];
  return [
    { offset: 0, message: `the expression is of type ${formatType(checked.type)}, and must evaluate to a ${wanted}` },
  ];
}

/** The first reason why an expression does not compile, with its place. `wanted` is the type that it must have. */
export function compileAdvice(
  source: string,
  { rule, self, wanted }: { rule: ValidationRule; self: Declared; wanted?: "bool" | "string" },
  kubernetes: Kubernetes,
): Advice {
  const [first, ...rest] = causesOf(source, rule, self, wanted, kubernetes);
  if (!first) return {};
  const message = first.message + (rest.length > 0 ? ` (and ${counted(rest.length, "more error")})` : "");
  const excerpt = first.offset < 0 ? undefined : { text: source, offset: first.offset };
  return { hint: first.hint, brief: { message, excerpt } };
}
