import { codePointCount } from "../kube/formats/text.ts";
import { Kubernetes, LATEST_MINOR } from "../kube/versions.ts";
import { childrenOf, type Expr } from "./ast.ts";
import { type CompileError, type Failure, failure } from "./compile-errors.ts";
import { Abandoned } from "./syntax/cursor.ts";
import { MAX_DEPTH, Parser } from "./syntax/parser.ts";

export interface Parsed {
  ok: true;
  source: string;
  expr: Expr;
  /** The version that it was parsed for. */
  kubernetes: Kubernetes;
}

/**
 * All that any server can run. A server takes a library in new expressions one release after it
 * learns to run it, so this is what it uses for the rules of a CRD that is already installed.
 */
export const STORED = /* @__PURE__ */ new Kubernetes(LATEST_MINOR + 1);

const MAX_LENGTH = 100_000;

/** Parses for new expressions on a Kubernetes version, which decides the macros that exist. */
export function parse(source: string, kubernetes = new Kubernetes()): Parsed | Failure {
  const length = codePointCount(source);
  if (length > MAX_LENGTH) {
    const message = `expression code point size exceeds limit: size: ${length}, limit ${MAX_LENGTH}`;
    return failure(source, [{ offset: -1, message }]);
  }
  const errors: CompileError[] = [];
  try {
    const expr = new Parser(source, kubernetes, errors).parse();
    // Each level takes at least two characters.
    if (length > 2 * MAX_DEPTH && nestsDeeper(expr, MAX_DEPTH)) {
      errors.push({ offset: -1, message: "max recursion depth exceeded" });
    }
    if (errors.length === 0) return { ok: true, source, expr, kubernetes };
  } catch (error) {
    if (!(error instanceof Abandoned)) throw error;
  }
  return failure(source, errors);
}

const CHAINED = new Set<Expr["kind"]>(["conditional", "binary", "select", "has", "index", "macro"]);

/** Chains such as `a + b + c` and `a.b.c` need no brackets to nest, so they have a limit of their own. */
function nestsDeeper(root: Expr, limit: number): boolean {
  const pending = [{ expr: root, above: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { expr, above } = next;
    const depth = above + Number(CHAINED.has(expr.kind) || (expr.kind === "call" && expr.target !== undefined));
    if (depth > limit) return true;
    for (const child of childrenOf(expr)) pending.push({ expr: child, above: depth });
  }
  return false;
}
