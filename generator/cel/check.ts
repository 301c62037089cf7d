import type { Expr } from "./ast.ts";
import type { Failure } from "./issues.ts";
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
}

/** Type-checks against the libraries of the version that was given to `parse`. */
export function check(parsed: Parsed, variables: Readonly<Record<string, CelType>>): Checked | Failure {
  throw new Error(`not written yet: ${parsed} ${variables}`);
}
