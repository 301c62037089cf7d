import { prune } from "../../admission/object/prune.ts";
import { hasConversionWebhook, rootOf, storageVersion } from "../../analysis/storage.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { cloneJson, stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Crd } from "../../crd/types.ts";

/** Warns, once for an accepted manifest, if it has a field that only the conversion webhook can keep. */
export function trustedConversion(crd: Crd, manifest: Located): Diagnostic[] {
  const storage = hasConversionWebhook(crd) && storageVersion(crd);
  if (!storage || stringAt(manifest.value, ["apiVersion"]) === `${crd.spec.group}/${storage.name}`) return [];
  const [first] = prune(cloneJson(manifest.value), rootOf(storage), true);
  if (!first) return [];
  const message = `the storage version, ${storage.name}, lacks this field; the conversion webhook is taken on trust to keep it`;
  return [warning("trusted-conversion", message, { ...manifest.locate(first.path, "key"), field: first.field })];
}
