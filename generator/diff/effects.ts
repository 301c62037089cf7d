import type { CheckName } from "../common/codes/diff.ts";
import { getOwn, type Json, type JsonPath, jsonEquals, stringifyJson } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import { formatPath, type SchemaPath } from "../crd/path.ts";
import type { Change, Check, CheckedChange, Evidence, PartChange, Sides } from "./types.ts";

const MAX_SHOWN_LENGTH = 120;

export function compatible(message: string, ...at: JsonPath): PartChange {
  return { effect: "compatible", message, at };
}

/** A compatible change that takes a check away. */
export function loosening(message: string, ...at: JsonPath): PartChange {
  return { ...compatible(message, ...at), loosened: true };
}

export function unknown(message: string, ...at: JsonPath): PartChange {
  return { effect: "unknown", message, at };
}

/** For what takes a whole API away, and so needs no witness. */
export function breaking(message: string, ...at: JsonPath): PartChange {
  return { effect: "breaking", message, at };
}

/** A change that may refuse something: it counts as breaking only once that has been seen. */
export function suspected(evidence: Evidence | undefined, message: string, ...at: JsonPath): PartChange {
  return { effect: evidence ? "breaking" : "unknown", message, evidence, at };
}

/** A part's change in its CRD. `origin` is where the part stands in the document, and `path` in the schema. */
export function changeOf(
  { effect, check, message, evidence, loosened, at, field, key }: CheckedChange,
  version: string,
  origin: JsonPath,
  path: SchemaPath = [],
): Omit<Change, "crd"> {
  const whole: SchemaPath = field === undefined ? path : [...path, { kind: "property", name: field }];
  return {
    version,
    path: formatPath(whole),
    effect,
    check,
    message,
    ...(key && { key }),
    ...evidence,
    ...(loosened && { loosened }),
    at: [...origin, ...at],
  };
}

export function show(value: unknown): string {
  return truncate(stringifyJson(value), MAX_SHOWN_LENGTH);
}

export function describe(name: string, old: unknown, next: unknown): string {
  if (old === undefined || old === null) return `${name} ${show(next)} was added`;
  if (next === undefined || next === null) return `${name} ${show(old)} was removed`;
  return `${name} changed from ${show(old)} to ${show(next)}`;
}

export function without<T>(values: readonly T[], others: readonly T[]): T[] {
  const excluded = new Set(others.map((other) => stringifyJson(other)));
  const isAmong = (value: T): boolean =>
    typeof value === "object" ? others.some((other) => jsonEquals(value, other)) : excluded.has(stringifyJson(value));
  return [...new Set(values)].filter((value) => !isAmong(value));
}

export function fieldOf(object: object, key: string): Json | undefined {
  return getOwn(object as Record<string, Json>, key) ?? undefined;
}

export function foundBy(check: CheckName, change: PartChange): CheckedChange {
  return { ...change, check };
}

export function runCheck<Site>(check: Check<Site>, site: Site): CheckedChange[] {
  return check.run(site).map((change) => foundBy(check.name, change));
}

/** Runs the checks whose keys differ, and reports every other key that differs. */
export function runChecks<Site>(
  checks: readonly Check<Site>[],
  site: Site,
  { old, next }: Sides<object>,
): CheckedChange[] {
  const keys = [...new Set([...Object.keys(old), ...Object.keys(next)])];
  const changed = keys.filter((key) => !jsonEquals(fieldOf(old, key), fieldOf(next, key)));
  // A switch that is off reads as one that is not written.
  const isOff = (key: string): boolean => [old, next].every((side) => (fieldOf(side, key) ?? false) === false);
  const unclaimed = changed.filter((key) => !isOff(key) && !checks.some((check) => check.keys.includes(key)));
  return [
    ...checks.flatMap((check) => (check.keys.some((key) => changed.includes(key)) ? runCheck(check, site) : [])),
    ...unclaimed.map((key) => foundBy("other", unknown(describe(key, fieldOf(old, key), fieldOf(next, key)), key))),
  ];
}

/** Keys that play no part in what is accepted. */
export function harmless(keys: readonly string[], sidesOf: (key: string) => Sides<unknown>): PartChange[] {
  const plain = (value: unknown): unknown => {
    if (typeof value === "string") return value.replace(/\s+/g, " ").trim() || undefined;
    return value && typeof value === "object" && Object.keys(value).length === 0 ? undefined : value || undefined;
  };
  return keys.flatMap((key) => {
    const { old, next } = sidesOf(key);
    if (jsonEquals(plain(old), plain(next))) return [];
    return compatible(
      `${key} ${plain(old) === undefined ? "added" : plain(next) === undefined ? "removed" : "changed"}`,
      key,
    );
  });
}
