import type { Expr } from "../cel/ast.ts";

/** Remembers a result for each expression and truth. A `?:` asks for both of its condition, which nesting would multiply. */
export class ByTruth<T> {
  readonly #known = [new WeakMap<Expr, T>(), new WeakMap<Expr, T>()] as const;

  get(expr: Expr, truth: boolean, compute: () => T): T {
    const known = this.#known[truth ? 1 : 0];
    const result = known.get(expr) ?? compute();
    known.set(expr, result);
    return result;
  }
}
