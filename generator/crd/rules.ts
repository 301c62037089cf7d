import { childrenOf, type Expr } from "../cel/ast.ts";
import { canonical } from "../cel/canonical.ts";
import { parse, STORED } from "../cel/parse.ts";
import { printExpression } from "../cel/print.ts";
import { truncate } from "../common/wording.ts";
import { derived, HAS_RULES, type Structural } from "./structural.ts";
import type { ValidationRule } from "./types.ts";

const MAX_NAME_LENGTH = 100;

/** A rule with what its text says. Each part is worked out when it is first asked for. */
export class ParsedRule {
  readonly written: ValidationRule;
  #parsed: { expr: Expr | undefined } | undefined;
  #canonical: Expr | undefined;
  #meaning: string | undefined;
  #usesOldSelf: boolean | undefined;

  constructor(written: ValidationRule) {
    this.written = written;
  }

  /** None if it does not parse. */
  get expr(): Expr | undefined {
    if (!this.#parsed) {
      const parsed = parse(this.written.rule, STORED);
      this.#parsed = { expr: parsed.ok ? parsed.expr : undefined };
    }
    return this.#parsed.expr;
  }

  get canonical(): Expr | undefined {
    this.#canonical ??= this.expr && canonical(this.expr);
    return this.#canonical;
  }

  /** The same for two rules that differ in layout and messages alone. */
  get meaning(): string {
    const { rule, optionalOldSelf } = this.written;
    // A macro's variable named oldSelf makes a transition rule too, though the canonical form renames it.
    this.#meaning ??= [
      optionalOldSelf === true,
      this.usesOldSelf,
      this.canonical ? printExpression(this.canonical) : rule,
    ].join(" ");
    return this.#meaning;
  }

  get usesOldSelf(): boolean {
    this.#usesOldSelf ??= this.expr !== undefined && namesOldSelf(this.expr);
    return this.#usesOldSelf;
  }

  /** A rule with the same options that says something else. */
  withExpression(expr: Expr): ParsedRule {
    return new ParsedRule({ ...this.written, rule: printExpression(expr) });
  }

  /** How a report refers to it. */
  get name(): string {
    return ruleName(this.written);
  }
}

function namesOldSelf(expr: Expr): boolean {
  return expr.kind === "ident" ? expr.name === "oldSelf" : childrenOf(expr).some(namesOldSelf);
}

function parseRules(node: Structural): ParsedRule[] {
  return node.rules.map((rule) => new ParsedRule(rule));
}

/** The rules of a node, which keeps them. */
export function rulesOn(node: Structural): readonly ParsedRule[] {
  return node.rules.length > 0 ? derived(node, parseRules) : [];
}

/** One of a node's rules, or one that is tried as if it were. */
export function ruleOn(node: Structural, written: ValidationRule): ParsedRule {
  return rulesOn(node).find((rule) => rule.written === written) ?? new ParsedRule(written);
}

/** Whether a rule on a node, or under it, compares with the stored value. */
export function hasTransitionRules(node: Structural): boolean {
  if (!(node.contents & HAS_RULES)) return false;
  const children = [...node.properties.values(), node.items, node.values];
  return rulesOn(node).some((rule) => rule.usesOldSelf) || children.some((child) => child && hasTransitionRules(child));
}

/** How a report refers to a rule: `rule '…'`, with its message, or else its text. */
export function ruleName({ message, rule }: Pick<ValidationRule, "message" | "rule">): string {
  return `rule '${truncate((message || rule).replace(/\s+/g, " ").trim(), MAX_NAME_LENGTH)}'`;
}
