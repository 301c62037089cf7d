import { hasConversionWebhook, storageEffects, storageVersion } from "../analysis/storage.ts";
import { documentPathOf, formatPath } from "../schema/path.ts";
import { versionSchemas } from "../schema/walk.ts";
import type { LintCheck } from "./check.ts";

export const lostInStorage: LintCheck = {
  code: "lost-in-storage",
  run: ({ crd, nodes }) => {
    const storage = nodes.length > 0 && !hasConversionWebhook(crd) ? storageVersion(crd) : undefined;
    if (!storage?.schema?.openAPIV3Schema) return [];
    const served = versionSchemas(crd).filter(({ version }) => version.served === true);
    return served.flatMap(({ version, index }) =>
      storageEffects(version, storage)
        .filter(({ kind }) => kind === "field" || kind === "keys")
        .map(({ kind, path }) => ({
          message: `${version.name} serves ${kind === "keys" ? "undeclared keys in " : ""}${formatPath(path)}, which the storage version ${storage.name} lacks, so every write drops it`,
          path: documentPathOf(index, path),
          hint: `Declare it in ${storage.name} too, or convert with a webhook.`,
          pattern: `${crd.metadata.name} ${version.name}`,
        })),
    );
  },
};
