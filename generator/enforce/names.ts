import { type Expr, walkExpr } from "../cel/ast.ts";
import { canonical } from "../cel/canonical.ts";
import { findType } from "../cel/library/index.ts";
import { printExpression } from "../cel/print.ts";
import { RESERVED_WORDS } from "../cel/syntax/parser.ts";
import type { NamedExpression } from "../cluster/policies/spec.ts";
import { type Kubernetes, LATEST } from "../kube/versions.ts";
import { layOut } from "./layout.ts";
import { fieldOf, freeNames, ident } from "./syntax.ts";

/** What a translation reads from the server. No macro may hide one. */
export const GLOBALS = ["object", "oldObject", "request", "variables", "optional"];

/** `nodeClassRef` from "node-class" and "ref". */
export function camelCase(...words: string[]): string {
  const [first = "", ...rest] = words.flatMap((word) => word.match(/[A-Za-z0-9]+/g) ?? []);
  const name = first + rest.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return /^[A-Za-z]/.test(name) ? name : `field${name}`;
}

function firstFree(wishes: readonly string[], isTaken: (name: string) => boolean): string {
  const isFree = (name: string): boolean => !RESERVED_WORDS.has(name) && !isTaken(name);
  let name = wishes.find(isFree);
  for (let number = 2; name === undefined; number++) name = [`${wishes.at(-1)}${number}`].find(isFree);
  return name;
}

/** A policy's variables: the parts that its validations share. The server works out each when it is first read. */
export class Variables {
  readonly #byName = new Map<string, Expr>();
  readonly #nameByText = new Map<string, string>();

  /** A variable for an expression, under the first name that is free. One that reads a loop's item stays as it is. */
  share(wishes: readonly string[], expr: Expr): Expr {
    if (!freeNames(expr).every((name) => GLOBALS.includes(name))) return expr;
    const key = printExpression(canonical(expr));
    const name = this.#nameByText.get(key) ?? firstFree(wishes, (wish) => this.#byName.has(wish));
    this.#nameByText.set(key, name);
    if (!this.#byName.has(name)) this.#byName.set(name, expr);
    return fieldOf(ident("variables"), name);
  }

  /** Those that some expressions need, each after those that it reads. */
  neededBy(exprs: readonly Expr[]): NamedExpression[] {
    const needed = new Set<string>();
    const visit = (node: Expr): void => {
      const name = variableName(node);
      if (name === undefined || needed.has(name)) return;
      needed.add(name);
      walkExpr(this.#byName.get(name) as Expr, visit);
    };
    for (const expr of exprs) walkExpr(expr, visit);
    return [...this.#byName]
      .filter(([name]) => needed.has(name))
      .map(([name, expr]) => ({ name, expression: layOut(expr) }));
  }
}

export function variableName(expr: Expr): string | undefined {
  const isVariable = expr.kind === "select" && expr.operand.kind === "ident" && expr.operand.name === "variables";
  return isVariable ? expr.field : undefined;
}

/** What the translation of one rule works with. */
export class Context {
  readonly kubernetes: Kubernetes;
  readonly variables: Variables;
  /** What to call a long list of constants. */
  readonly listName: string;
  readonly #taken = new Set(GLOBALS);

  /** `sources` are the rule's expressions, whose names must keep their meaning. */
  constructor(kubernetes: Kubernetes, variables: Variables, listName: string, sources: readonly Expr[]) {
    this.kubernetes = kubernetes;
    this.variables = variables;
    this.listName = listName;
    for (const source of sources) {
      walkExpr(source, (node) => {
        const names = node.kind === "macro" ? node.variables : node.kind === "ident" ? [node.name] : [];
        for (const name of names) this.#taken.add(name);
      });
    }
  }

  /** A name for a macro's variable that hides no other. */
  fresh(wish: string): Expr {
    const name = firstFree([wish], (one) => this.#taken.has(one) || findType(one, LATEST) !== undefined);
    this.#taken.add(name);
    return ident(name);
  }
}
