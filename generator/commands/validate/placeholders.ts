import type { Diagnostic } from "../../common/diagnostic.ts";

/** `${NAME}`, `$NAME` and `$(NAME)`, `{{ name }}`, `<<NAME>>` and `<NAME>`, `__NAME__` and `%NAME%`. */
const PLACEHOLDER = /\$\{[^{}]+\}|\$\(\w+\)|\$[A-Z_]\w+|\{\{[^{}]+\}\}|<<?[A-Za-z][\w -]*>>?|__[A-Z]\w*__|%[A-Z_]{2,}%/;
/** The scalar at the start of some YAML: quoted, or plain as far as a flow collection would take it. */
const SCALAR = /^(?:"[^"]*"|'[^']*'|(?:\$\{[^}]*\}|(?!: | #)[^,}\]])*)/;

/** Where the text that a diagnostic points at has a placeholder, says to fill that in first. */
export function withPlaceholderHint(diagnostic: Diagnostic): Diagnostic {
  const { sourceLine = "", column = 1 } = diagnostic;
  const scalar = SCALAR.exec(sourceLine.slice(column - 1, column + 1000))?.[0] ?? "";
  const placeholder = PLACEHOLDER.exec(scalar)?.[0];
  if (placeholder === undefined) return diagnostic;
  const hint = `${placeholder} looks like a placeholder. Substitute it first, and validate the result.`;
  return { ...diagnostic, hint };
}
