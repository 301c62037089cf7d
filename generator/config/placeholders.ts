import { isObject, type JsonPath, stringAt } from "../common/json.ts";
import type { Crd } from "../crd/types.ts";
import type { Entry } from "./reader.ts";
import type { Patch } from "./types.ts";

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

/** In a patch, `$$(kind)` stands for `$(kind)` itself. In Helm text that would be the name of a variable. */
export function fillPatchText(text: string, values: Placeholders): string {
  return text.replace(/\$?\$\((\w+)\)/g, (whole, name: string) => {
    if (!isPlaceholder(name)) return whole;
    return whole.startsWith("$$") ? whole.slice(1) : values[name];
  });
}

/** A copy of a patch with each key and text under `set` and `append` changed. */
export function withTexts(patch: Patch, change: (text: Entry<string>) => string): Patch {
  const changed = (value: unknown, at: JsonPath): unknown => {
    if (typeof value === "string") return change({ value, at });
    if (Array.isArray(value)) return value.map((item, index) => changed(item, [...at, index]));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [changed(key, [...at, key]), changed(field, [...at, key])]),
    );
  };
  const set = changed(patch.set, [...patch.at, "set"]) as Patch["set"];
  return { ...patch, set, append: changed(patch.append, [...patch.at, "append"]) as Patch["append"] };
}
