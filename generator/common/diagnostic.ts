import type { Code } from "./codes/index.ts";
import type { JsonPath } from "./json.ts";

/** A place in a file. Lines and columns count from 1. */
export interface Location {
  file?: string | undefined;
  line?: number | undefined;
  column?: number | undefined;
  /** The text of that line, for the caret in a report. */
  sourceLine?: string | undefined;
}

/** How text shortens a diagnostic. The other formats give each one in full. */
interface Brief {
  /** Stands in for the field and the message, where the server's words bury the cause. */
  message?: string | undefined;
  /** Stands in for the source line: an expression, and where in it the caret goes. */
  excerpt?: { text: string; offset: number } | undefined;
  /** Of the diagnostics that share a key, the first is shown, with the places of the others. */
  foldKey?: string | undefined;
  /** It only follows from another diagnostic, so it is left out. */
  isImplied?: boolean | undefined;
}

/** A kind of CRD, and a place in it or in one of its objects: the code's entry says which. */
export interface Topic {
  group: string;
  kind: string;
  path: JsonPath;
}

export interface Diagnostic extends Location {
  severity: "error" | "warning";
  /** A stable kebab-case name, which the config's `ignore` can refer to. */
  code: Code;
  message: string;
  /** The field of the object, or the path in the CRD, that it is about. */
  field?: string | undefined;
  /** The manifest that it is about. */
  object?: { kind: string; name?: string | undefined; namespace?: string | undefined } | undefined;
  /** What to do next. */
  hint?: string | undefined;
  brief?: Brief | undefined;
  /** What `ignore` must cover to silence it. An error without this cannot be silenced. */
  about?: readonly Topic[] | undefined;
}

type Details = Omit<Diagnostic, "severity" | "code" | "message">;

export function error(code: Code, message: string, details: Details = {}): Diagnostic {
  return { severity: "error", code, message, ...details };
}

export function warning(code: Code, message: string, details: Details = {}): Diagnostic {
  return { severity: "warning", code, message, ...details };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === "error");
}

/** The command could not run: wrong usage, a wrong config or unreadable input. Its exit status is 2. */
export class InputError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(...diagnostics: Diagnostic[]) {
    super(diagnostics.map((diagnostic) => diagnostic.message).join("\n"));
    this.name = "InputError";
    this.diagnostics = diagnostics;
  }
}
