import { isRulesNotCheckedNote } from "../../admission/causes.ts";
import { verdictDiagnostics } from "../../admission/diagnostics.ts";
import type { LocatedCause, LocatedVerdict } from "../../admission/types.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  setOwn,
  valueAt,
  withValueAt,
} from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { childSchema, samePath, startsWith } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { standIn } from "../../synthesis/typed-values.ts";
import { holdsPlaceholder, type Placeholders, placeholdersIn } from "./placeholders.ts";
import { encryptedPath, isEncrypted, isEncryptedComment, isSopsFile } from "./sops.ts";

/** `self` where no field of it is selected. */
const WHOLE_SELF = /\bself\b(?!\.\??\w+\b(?!\())/;

/** A value that is encrypted or holds a placeholder, or an entry whose key holds one. */
export interface UnknownPlace {
  path: JsonPath;
  part: "key" | "value";
}

/**
 * The object as the server will get it, as far as that is known. Each unknown value has a stand-in, because leaving a
 * required one out would keep the CEL rules from running.
 */
export function withStandIns(
  { value: object, locate }: Located,
  root: Schema | undefined,
  placeholders: Placeholders | undefined,
): Located & { unknown: UnknownPlace[] } {
  const unknown: UnknownPlace[] = [];
  // An operator that decrypts in the cluster has the key in its schema, and gets the object as it is.
  const isSops = isSopsFile(object) && !getOwn(root?.properties, "sops");
  const hasPlaceholders = placeholdersIn(object, placeholders) === "unknown";
  if (!isSops && !hasPlaceholders) return { value: object, locate, unknown };
  const isUnknown = (text: string): boolean =>
    (isSops && isEncrypted(text)) || (hasPlaceholders && holdsPlaceholder(text));

  function replace(value: Json, schema: Schema | undefined, path: JsonPath): Json {
    if (typeof value === "string")
      return isUnknown(value) ? standIn(schema, unknown.push({ path, part: "value" })) : value;
    if (Array.isArray(value)) {
      const items = isSops ? value.filter((item) => !isEncryptedComment(item)) : value;
      return items.map((item, index) => replace(item, schema?.items, [...path, index]));
    }
    if (!isObject(value)) return value;
    const copy: JsonObject = {};
    for (const [name, field] of Object.entries(value)) {
      if (isSops && path.length === 0 && name === "sops") continue;
      if (isUnknown(name)) unknown.push({ path: [...path, name], part: "key" });
      const child =
        schema && (childSchema(schema, { kind: "property", name }) ?? childSchema(schema, { kind: "values" }));
      setOwn(copy, name, replace(field, child, [...path, name]));
    }
    return copy;
  }

  return {
    value: replace(object, root, []),
    locate: isSops ? (path = [], part) => locate(encryptedPath(object, path), part) : locate,
    unknown,
  };
}

export function isUnknownAt(unknown: readonly UnknownPlace[], path: JsonPath, part?: UnknownPlace["part"]): boolean {
  return unknown.some((place) => (part ?? place.part) === place.part && samePath(place.path, path));
}

/** Two stand-ins may be equal where the names that they stand for are not. */
export function isNameUnknown(unknown: readonly UnknownPlace[]): boolean {
  return unknown.length > 0 && ["name", "namespace"].some((key) => isUnknownAt(unknown, ["metadata", key]));
}

/** An old object with the stand-ins of its update, so that none of them counts as a change. */
export function sharingStandIns(old: Json, update: Json, unknown: readonly UnknownPlace[]): Json {
  return unknown
    .filter(({ path, part }) => part === "value" && valueAt(old, path) !== undefined)
    .reduce((object, { path }) => withValueAt(object, path, valueAt(update, path) ?? null), old);
}

/** Whether a cause is about the value at a path, or comes from a rule above it that may read it. */
function restsOn({ path, rule, reason, message }: LocatedCause, place: UnknownPlace): boolean {
  if (!startsWith(place.path, path)) return false;
  // Where a field has few values, the stand-ins for the keys of two items may be equal.
  if (reason === "FieldValueDuplicate" && path.length === place.path.length - 1)
    return message.includes(`${JSON.stringify(place.path.at(-1))}:`);
  if (!rule) return path.length === place.path.length;
  // An unknown key may be any that the rule names.
  if (place.part === "key" && path.length === place.path.length - 1) return true;
  return WHOLE_SELF.test(rule.rule) || rule.rule.includes(String(place.path[path.length] ?? ""));
}

/** The errors of a verdict on an object with stand-ins, less what the server says only of those. */
export function standInDiagnostics(
  verdict: LocatedVerdict,
  unknown: readonly UnknownPlace[],
  manifest: Located,
): Diagnostic[] {
  const causes = verdict.causes.filter(
    (cause) => isRulesNotCheckedNote(cause) || !unknown.some((place) => restsOn(cause, place)),
  );
  const unknownFields = verdict.unknownFields.filter(({ path }) => !isUnknownAt(unknown, path, "key"));
  const errors = verdictDiagnostics({ ...verdict, causes, unknownFields }, manifest);
  if (errors.length > 0 || !causes.some(isRulesNotCheckedNote)) return errors;
  const message = "the CEL rules were not run, since the server needs a value that is encrypted or a placeholder";
  const hint = "Validate it decrypted, or with the value filled in.";
  return [warning("encrypted-value", message, { ...manifest.locate(), hint })];
}
