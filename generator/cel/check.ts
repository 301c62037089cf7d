import type { Kubernetes } from "../kube/versions.ts";
import type { Expr } from "./ast.ts";
import { Checker } from "./checker/checker.ts";
import { checkLiterals } from "./checker/literals.ts";
import { type CompileError, type Failure, failure } from "./compile-errors.ts";
import { Lowering, type Node, TooComplex } from "./core.ts";
import type { Parsed } from "./parse.ts";
import type { CelType } from "./types.ts";

export interface Checked {
  ok: true;
  /** The type of the result. */
  type: CelType;
  /** Each name that was read as a variable. As in the server, a macro's variable counts too. */
  references: ReadonlySet<string>;
  /** The type of a node of the parsed expression; none for a part of a qualified name, such as `sets`. */
  typeOf(expr: Expr): CelType | undefined;
  /** For `estimateCost` and `plan`. */
  root: Node;
  kubernetes: Kubernetes;
}

/** Type-checks against the libraries of the version that was given to `parse`. */
export function check(parsed: Parsed, variables: Readonly<Record<string, CelType>>): Checked | Failure {
  const { source, kubernetes } = parsed;
  const lowering = new Lowering(kubernetes);
  const checker = new Checker(kubernetes, variables);
  let root: Node;
  try {
    root = lowering.lower(parsed.expr);
    checker.run(root);
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    return failure(source, [{ offset: -1, message: "expression is too complex to check" }]);
  }
  const { errors, references } = checker;
  if (errors.length === 0) checkLiterals(root, kubernetes, errors);
  if (errors.length > 0)
    return failure(source, kubernetes.has("celOptionalTypeName") ? errors : errors.map(inFormerWords));
  const typeOf = (expr: Expr): CelType | undefined => {
    const type = lowering.nodes.get(expr)?.type;
    return type?.kind === "error" ? undefined : type;
  };
  return { ok: true, type: root.type, references, typeOf, root, kubernetes };
}

function inFormerWords({ offset, message }: CompileError): CompileError {
  return { offset, message: message.replaceAll("optional_type(", "optional(") };
}
