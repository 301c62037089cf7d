import { stringAt } from "../common/json.ts";
import type { Crd } from "../crd/types.ts";

/** `${NAME}`: an environment variable. */
export const VARIABLE = /\$\{(\w+)\}/g;
/** `$(name)`: something about the CRD that is being written. */
const PLACEHOLDER = /\$\(([^()\s]*)\)/g;
export const PLACEHOLDER_NAMES = ["group", "kind", "plural", "singular", "file"] as const;

export type Placeholders = Record<(typeof PLACEHOLDER_NAMES)[number], string>;

export function isPlaceholder(name: string): name is keyof Placeholders {
  return PLACEHOLDER_NAMES.some((known) => known === name);
}

/** `file` is the name of the CRD's input without its extension. */
export function placeholdersOf({ spec: { group, names } }: Crd, file: string): Placeholders {
  const singular = stringAt(names, ["singular"]) || names.kind.toLowerCase();
  return { group, kind: names.kind, plural: stringAt(names, ["plural"]) ?? "", singular, file };
}

export function placeholdersIn(text: string | undefined): string[] {
  return Array.from(text?.matchAll(PLACEHOLDER) ?? [], ([, name = ""]) => name);
}

export function fillPlaceholders(text: string, values: Placeholders): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => (isPlaceholder(name) ? values[name] : whole));
}
