import type { Diagnostic } from "../common/diagnostic.ts";
import { compareText } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { OutputFile } from "../common/output.ts";
import type { Crd } from "../schema/types.ts";
import { emitIndexes } from "./indexes.ts";
import { emitModel, type Model, type ModelConfig } from "./model.ts";
import { pathChecker } from "./paths.ts";

export { modelNames, modelPath } from "./names.ts";

/** A model for each kind and served version, and their indexes. Paths are relative to the models folder. */
export function emitModels(
  crds: readonly Located<Crd>[],
  config: ModelConfig,
): { files: OutputFile[]; diagnostics: Diagnostic[] } {
  const pathError = pathChecker();
  const models: Model[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const crd of crds) {
    for (const [index, version] of crd.value.spec.versions.entries()) {
      if (version.served !== true) continue;
      const fault = pathError(crd, index);
      if (fault) {
        diagnostics.push(fault);
        break;
      }
      models.push(emitModel(crd.value, version, config));
    }
  }
  const files = [...models.map(({ path, text }) => ({ path, text })), ...emitIndexes(models)];
  return { files: files.sort((a, b) => compareText(a.path, b.path)), diagnostics };
}
