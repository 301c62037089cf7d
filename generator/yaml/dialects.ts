import { FAILSAFE_SCHEMA, type LoadOptions, Type } from "js-yaml";
import { LIMITS } from "./limits.ts";
import { FALSE, mayBeTyped, NULL, resolveNumber, resolvePlain, TRUE } from "./scalars.ts";

/**
 * "kubectl" is for all that may reach a cluster. "config" differs where kubectl surprises: only `true` and `false`
 * are booleans, and a mapping's own keys win over merged ones wherever `<<` stands.
 */
export type Dialect = "kubectl" | "config";

/** A plain `<<` resolves to this and a serial number, so that merges keep their order and may repeat. */
export const MERGE_MARK = "\0<<";
let merges = 0;

const TIMESTAMP =
  /^\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01])(?:[Tt ]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)?$/;

/** Whether Go reads a plain scalar as an integer. Past 64 bits it reads a float. */
export function isInteger(text: string): boolean {
  return Math.abs(Number(resolveNumber(text))) <= 2 ** 64 && (/x/i.test(text) || !/[.e]/i.test(text));
}

function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

function scalar(name: string, matches: (text: string) => boolean, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => matches(text ?? "");
  return new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
}

function optionsWith(isBoolean: (text: string) => boolean): LoadOptions & { maxDepth: number } {
  const isNumber = (text: string): boolean => resolveNumber(text) !== undefined;
  const isNull = (text: string): boolean => text === "" || NULL.test(text);
  const typed = (text: string | null): unknown => {
    // Under the standard tag, js-yaml would do the merge itself, in the standard order.
    if (text === "<<") return MERGE_MARK + merges++;
    const value = resolvePlain(text ?? "");
    return typeof value === "boolean" && !isBoolean(text ?? "") ? text : value;
  };
  const decodeBase64 = (text: string): string =>
    new TextDecoder().decode(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
  // kubectl reads past a tag that it does not know, and takes such a tag alone for empty text.
  const unknownTags = (["scalar", "sequence", "mapping"] as const).map(
    (kind) => new Type("", { kind, multi: true, construct: (data) => data ?? "" }),
  );
  const schema = FAILSAFE_SCHEMA.extend({
    // One type for all, since js-yaml tries each in turn on every key and value.
    implicit: [scalar("plain", mayBeTyped, typed)],
    explicit: [
      scalar("null", isNull, () => null),
      scalar("bool", isBoolean, (text) => TRUE.test(text)),
      scalar("int", isInteger, resolveNumber),
      scalar("float", isNumber, resolveNumber),
      scalar("binary", isBase64, decodeBase64),
      scalar("timestamp", (text) => TIMESTAMP.test(text), String),
      ...unknownTags,
    ],
  });
  return { schema, maxDepth: LIMITS.depth };
}

export const LOAD_OPTIONS: Record<Dialect, LoadOptions> = {
  kubectl: optionsWith((text) => TRUE.test(text) || FALSE.test(text)),
  config: optionsWith((text) => /^(?:true|True|TRUE|false|False|FALSE)$/.test(text)),
};
