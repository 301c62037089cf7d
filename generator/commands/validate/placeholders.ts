import type { Diagnostic } from "../../common/diagnostic.ts";

/** `${NAME}`, `$NAME` and `$(NAME)`, `{{ name }}`, `<<NAME>>` and `<NAME>`, `__NAME__` and `%NAME%`. */
const PLACEHOLDER = /\$\{[^{}]+\}|\$\(\w+\)|\$[A-Z_]\w+|\{\{[^{}]+\}\}|<<?[A-Za-z][\w -]*>>?|__[A-Z]\w*__|%[A-Z_]{2,}%/;
/** The scalar at the start of some YAML: quoted, or plain as far as a flow collection would take it. */
const SCALAR = /^(?:"[^"]*"|'[^']*'|(?:\$\{[^}]*\}|(?!: | #)[^,}\]])*)/;
const REACH = 500;

/** Where the text that a diagnostic points at has a placeholder, says to fill that in first. */
export function withPlaceholderHint(diagnostic: Diagnostic): Diagnostic {
  const { code, sourceLine = "", column = 1 } = diagnostic;
  // A parser stops inside a placeholder, or after it.
  const text = code.endsWith("-syntax")
    ? sourceLine.slice(Math.max(0, column - REACH), column + REACH)
    : SCALAR.exec(sourceLine.slice(column - 1, column + REACH))?.[0];
  const placeholder = PLACEHOLDER.exec(text ?? "")?.[0];
  if (placeholder === undefined) return diagnostic;
  const advice = `${placeholder} looks like a placeholder. Substitute it first, and validate the result.`;
  return { ...diagnostic, hint: [advice, diagnostic.hint].filter(Boolean).join("\n") };
}
