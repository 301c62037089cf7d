import { prune } from "../../admission/object/prune.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { cloneJson } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { VersionModel } from "../../crd/model.ts";

/** Warns, once for an accepted manifest, if it has a field that only the conversion webhook can keep. */
export function trustedConversion({ crd, isStorage }: VersionModel, manifest: Located): Diagnostic[] {
  const storage = crd.hasConversionWebhook && crd.storage;
  if (!storage || isStorage) return [];
  const [first] = prune(cloneJson(manifest.value), storage.root, true);
  if (!first) return [];
  const message = `the storage version, ${storage.name}, lacks this field; the conversion webhook is taken on trust to keep it`;
  return [warning("trusted-conversion", message, { ...manifest.locate(first.path, "key"), field: first.field })];
}
