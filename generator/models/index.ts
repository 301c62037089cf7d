import type { Diagnostic } from "../common/diagnostic.ts";
import { compareText } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { OutputFile } from "../common/output.ts";
import type { ModelRuntime } from "../config/types.ts";
import type { Crd } from "../crd/types.ts";
import { versionFiles } from "../crd/version-files.ts";
import { emitIndexes } from "./indexes.ts";
import { emitModel, type ModelConfig } from "./model.ts";
import { modelPath } from "./names.ts";

export { modelNames, modelPath } from "./names.ts";

/** A model for each kind and served version, and their indexes. Paths are relative to the models folder. */
export function emitModels(
  crds: readonly Located<Crd>[],
  config: ModelConfig,
  runtime: ModelRuntime = "package",
): { files: OutputFile[]; diagnostics: Diagnostic[] } {
  const { versions, diagnostics } = versionFiles(crds, (crd, { name, isServed }) =>
    isServed ? modelPath(crd, name) : undefined,
  );
  const models = versions.map(({ crd, version }) => emitModel(crd, version, config, runtime));
  const files = [...models.map(({ path, text }) => ({ path, text })), ...emitIndexes(models)];
  return { files: files.sort((a, b) => compareText(a.path, b.path)), diagnostics };
}
