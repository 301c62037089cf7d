import { storageEffects } from "../analysis/storage.ts";
import type { VersionModel } from "../crd/model.ts";
import { documentPathOf, formatPath } from "../crd/path.ts";
import type { LintCheck } from "./check.ts";
import { isFromControllerGen } from "./markers.ts";

/**
 * controller-gen never writes `conversion`; a later patch adds it. So a deprecated version in its output that differs
 * from the stored one either gets a webhook that way, or was left behind on purpose.
 */
function isSuperseded({ crd: { document: crd }, written }: VersionModel): boolean {
  return isFromControllerGen(crd) && crd.spec.conversion === undefined && written.deprecated === true;
}

export const lostInStorage: LintCheck = {
  code: "lost-in-storage",
  run: ({ crd, nodes }) => {
    const storage = nodes.length > 0 && !crd.hasConversionWebhook ? crd.storage : undefined;
    if (!storage?.hasSchema) return [];
    const served = crd.served.filter((version) => version.hasSchema && !isSuperseded(version));
    return served.flatMap((version) =>
      storageEffects(version, storage)
        .filter(({ kind }) => kind === "field" || kind === "keys")
        .map(({ kind, path }) => ({
          message: `${version.name} serves ${kind === "keys" ? "undeclared keys in " : ""}${formatPath(path)}, which the storage version ${storage.name} lacks, so every write drops it`,
          path: documentPathOf(version.index, path),
          hint: `Declare it in ${storage.name} too, or convert with a webhook. If a later patch adds one, lint the patched CRD.`,
          pattern: `${crd.document.metadata.name} ${version.name}`,
        })),
    );
  },
};
