import { hasConversionWebhook, storageEffects, storageVersion } from "../analysis/storage.ts";
import { stringAt } from "../common/json.ts";
import { documentPathOf, formatPath } from "../crd/path.ts";
import type { Crd, CrdVersion } from "../crd/types.ts";
import { versionSchemas } from "../crd/walk.ts";
import type { LintCheck } from "./check.ts";

/**
 * controller-gen never writes `conversion`; a later patch adds it. So a deprecated version in its output that differs
 * from the stored one either gets a webhook that way, or was left behind on purpose.
 */
function isSuperseded(crd: Crd, version: CrdVersion): boolean {
  const generator = stringAt(crd, ["metadata", "annotations", "controller-gen.kubebuilder.io/version"]);
  return generator !== undefined && crd.spec.conversion === undefined && version.deprecated === true;
}

export const lostInStorage: LintCheck = {
  code: "lost-in-storage",
  run: ({ crd, nodes }) => {
    const storage = nodes.length > 0 && !hasConversionWebhook(crd) ? storageVersion(crd) : undefined;
    if (!storage?.schema?.openAPIV3Schema) return [];
    const served = versionSchemas(crd).filter(({ version }) => version.served === true && !isSuperseded(crd, version));
    return served.flatMap(({ version, index }) =>
      storageEffects(version, storage)
        .filter(({ kind }) => kind === "field" || kind === "keys")
        .map(({ kind, path }) => ({
          message: `${version.name} serves ${kind === "keys" ? "undeclared keys in " : ""}${formatPath(path)}, which the storage version ${storage.name} lacks, so every write drops it`,
          path: documentPathOf(index, path),
          hint: `Declare it in ${storage.name} too, or convert with a webhook. If a later patch adds one, lint the patched CRD.`,
          pattern: `${crd.metadata.name} ${version.name}`,
        })),
    );
  },
};
