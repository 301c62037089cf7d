import { isRulesNotCheckedNote } from "../../admission/causes.ts";
import { verdictDiagnostics } from "../../admission/diagnostics.ts";
import type { LocatedCause, LocatedVerdict } from "../../admission/types.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { getOwn, isObject, type Json, type JsonObject, type JsonPath, setOwn, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { childSchema } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { standIn } from "../../synthesis/typed-values.ts";

const ENCRYPTED = /^ENC\[AES256_GCM,.*\]$/s;
/** `self` where no field of it is selected. */
const WHOLE_SELF = /\bself\b(?!\.\??\w+\b(?!\())/;

export function isSopsFile(object: Json): boolean {
  const sops = valueAt(object, ["sops"]);
  return isObject(sops) && ("version" in sops || "mac" in sops);
}

/**
 * The object as the server will get it from SOPS, as far as that is known. Each encrypted value has a stand-in, because
 * leaving a required one out would keep the CEL rules from running.
 */
export function withStandIns(object: Json, root: Schema | undefined): { value: Json; encrypted: JsonPath[] } {
  const encrypted: JsonPath[] = [];
  function replace(value: Json, schema: Schema | undefined, path: JsonPath): Json {
    if (typeof value === "string") return ENCRYPTED.test(value) ? standIn(schema, encrypted.push(path)) : value;
    if (Array.isArray(value)) return value.map((item, index) => replace(item, schema?.items, [...path, index]));
    if (!isObject(value)) return value;
    const copy: JsonObject = {};
    for (const [name, field] of Object.entries(value)) {
      const child =
        schema && (childSchema(schema, { kind: "property", name }) ?? childSchema(schema, { kind: "values" }));
      setOwn(copy, name, replace(field, child, [...path, name]));
    }
    return copy;
  }
  // An operator that decrypts in the cluster has the key in its schema, and gets the object as it is.
  if (getOwn(root?.properties, "sops")) return { value: object, encrypted };
  const { sops: _, ...rest } = object as JsonObject;
  return { value: replace(rest, root, []), encrypted };
}

/** Whether a cause is about the value at a path, or comes from a rule above it that may read it. */
function restsOn({ path, rule }: LocatedCause, secret: JsonPath): boolean {
  if (!path.every((step, index) => step === secret[index])) return false;
  if (!rule) return path.length === secret.length;
  return WHOLE_SELF.test(rule.rule) || rule.rule.includes(String(secret[path.length] ?? ""));
}

/** The errors of a verdict on an object with stand-ins, less what the server says only of those. */
export function standInDiagnostics(
  verdict: LocatedVerdict,
  encrypted: readonly JsonPath[],
  manifest: Located,
): Diagnostic[] {
  const causes = verdict.causes.filter(
    (cause) => isRulesNotCheckedNote(cause) || !encrypted.some((secret) => restsOn(cause, secret)),
  );
  const errors = verdictDiagnostics({ ...verdict, causes }, manifest);
  if (errors.length > 0 || !causes.some(isRulesNotCheckedNote)) return errors;
  const message = "the CEL rules were not run, since the server needs an encrypted value for that";
  return [warning("encrypted-value", message, { ...manifest.locate(), hint: "Validate it decrypted." })];
}
