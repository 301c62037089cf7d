import type { Expr } from "./ast.ts";
import type { Failure } from "./issues.ts";

export interface Parsed {
  ok: true;
  source: string;
  expr: Expr;
  /** The minor version that it was parsed for. */
  kubernetes: number;
}

/** Parses for new expressions on a Kubernetes minor version (30 to 34), which decides the macros that exist. */
export function parse(source: string, kubernetes = 34): Parsed | Failure {
  throw new Error(`not written yet: ${source} ${kubernetes}`);
}
