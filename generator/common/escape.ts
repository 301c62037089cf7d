/** One UTF-16 code unit as `\uXXXX`, which JSON, YAML, CEL and TypeScript all read. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
