import { storageEffects } from "../analysis/storage.ts";
import type { VersionModel } from "../crd/model.ts";
import { documentPathOf, formatPath } from "../crd/path.ts";
import type { LintCheck } from "./check.ts";
import { isFromControllerGen, isFromGoTypes } from "./markers.ts";

function lostFields(from: VersionModel, to: VersionModel): ReturnType<typeof storageEffects> {
  return storageEffects(from, to).filter(({ kind }) => kind === "field" || kind === "keys");
}

/**
 * controller-gen never writes `conversion`; a later patch adds it. So a deprecated version in its output that differs
 * from the stored one either gets a webhook that way, or was left behind on purpose. Two versions that each have
 * fields of their own were reshaped, which nobody does without a webhook.
 */
function isSuperseded(version: VersionModel, storage: VersionModel): boolean {
  const crd = version.crd.document;
  if (!(isFromControllerGen(crd) || isFromGoTypes(version)) || crd.spec.conversion !== undefined) return false;
  return version.written.deprecated === true || lostFields(storage, version).length > 0;
}

export const lostInStorage: LintCheck = {
  code: "lost-in-storage",
  run: ({ crd, nodes }) => {
    const storage = nodes.length > 0 && !crd.hasConversionWebhook ? crd.storage : undefined;
    if (!storage?.hasSchema) return [];
    const served = crd.served.filter((version) => version.hasSchema && !isSuperseded(version, storage));
    return served.flatMap((version) =>
      lostFields(version, storage).map(({ kind, path }) => ({
        message: `${version.name} serves ${kind === "keys" ? "undeclared keys in " : ""}${formatPath(path)}, which the storage version ${storage.name} lacks, so every write drops it`,
        path: documentPathOf(version.index, path),
        hint: `Declare it in ${storage.name} too, or convert with a webhook. If a later patch adds one, lint the patched CRD.`,
        pattern: `${crd.document.metadata.name} ${version.name}`,
      })),
    );
  },
};
