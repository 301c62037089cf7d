import type { Diagnostic, Location } from "../common/diagnostic.ts";

/** `file:line:column`, as far as it is known. */
export function positionOf({ file, line, column }: Location): string {
  return file === undefined ? "" : [file, line, column].filter((part) => part !== undefined).join(":");
}

/** The message behind its field, as the API server joins them, unless the message starts with the field itself. */
function sentenceOf({ field, message }: Diagnostic): string {
  return field && !message.startsWith(field) ? `${field}: ${message}` : message;
}

/** `Widget shop/a`, or as much of it as is known. */
export function objectOf({ object }: Pick<Diagnostic, "object">): string {
  if (!object) return "";
  return `${object.kind} ${object.name ? [object.namespace, object.name].filter(Boolean).join("/") : ""}`.trim();
}

export function sentenceWithObject(diagnostic: Diagnostic): string {
  return [objectOf(diagnostic), sentenceOf(diagnostic)].filter(Boolean).join(": ");
}

export function sentenceWithHint(diagnostic: Diagnostic): string {
  return [sentenceWithObject(diagnostic), diagnostic.hint].filter(Boolean).join("\n");
}
