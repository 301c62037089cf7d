import type { Diagnostic } from "../../common/diagnostic.ts";
import { type Json, stringAt } from "../../common/json.ts";

/** A placeholder is judged as it is written, is filled in from the environment, or stands for any value. */
export type Placeholders = "text" | "env" | "unknown";

/** `${NAME}`, `$NAME` and `$(NAME)`, `{{ name }}`, `<<NAME>>` and `<NAME>`, `__NAME__` and `%NAME%`. `$$` is an escape. */
const PLACEHOLDER =
  /(?<!\$)\$(?:\{[^{}]+\}|\(\w+\)|[A-Z_]\w+)|\{\{[^{}]+\}\}|<<?[A-Za-z][\w -]*>>?|__[A-Z]\w*__|%[A-Z_]{2,}%/;
/** The scalar at the start of some YAML: quoted, or plain as far as a flow collection would take it. */
const SCALAR = /^(?:"[^"]*"|'[^']*'|(?:\$\{[^}]*\}|(?!: | #)[^,}\]])*)/;
const REACH = 500;

export function holdsPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/** Flux leaves an object as it is if a label or an annotation says so. */
export function placeholdersIn(object: Json, wanted: Placeholders = "text"): Placeholders {
  if (wanted === "text") return wanted;
  const isOff = (key: string): boolean =>
    stringAt(object, ["metadata", key, "kustomize.toolkit.fluxcd.io/substitute"]) === "disabled";
  return isOff("labels") || isOff("annotations") ? "text" : wanted;
}

/** Where the text that a diagnostic points at has a placeholder, says how to get past it. */
export function withPlaceholderHint(diagnostic: Diagnostic, placeholders: Placeholders = "text"): Diagnostic {
  const { code, sourceLine = "", column = 1 } = diagnostic;
  const isSyntax = code.endsWith("-syntax");
  if (!isSyntax && placeholders !== "text") return diagnostic;
  // A parser stops inside a placeholder, or after it.
  const text = isSyntax
    ? sourceLine.slice(Math.max(0, column - REACH), column + REACH)
    : SCALAR.exec(sourceLine.slice(column - 1, column + REACH))?.[0];
  const placeholder = PLACEHOLDER.exec(text ?? "")?.[0];
  if (placeholder === undefined) return diagnostic;
  // Like Flux, both options need YAML that parses as it is.
  const cure = isSyntax
    ? "Substitute it first, or quote it and pass --placeholders env or --placeholders unknown."
    : "Pass --placeholders env to substitute as Flux does, or --placeholders unknown to take it for any value.";
  const advice = `${placeholder} looks like a placeholder. ${cure}`;
  return { ...diagnostic, hint: [advice, diagnostic.hint].filter(Boolean).join("\n") };
}
