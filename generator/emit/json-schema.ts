import type { Diagnostic } from "../common/diagnostic.ts";
import { GENERATED_HEADER } from "../common/header.ts";
import { stringifyJson } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { OutputFile } from "../common/output.ts";
import { toJsonSchema } from "../crd/json-schema/index.ts";
import type { VersionModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import { versionFiles } from "../crd/version-files.ts";
import { type LabelConfig, labelAmender } from "./json-schema-labels.ts";

/** As kubeconform, flux-schema and the public catalogs have it. */
function schemaPath({ spec }: Crd, { name }: VersionModel): string {
  return `${spec.group}/${spec.names.kind.toLowerCase()}_${name}.json`;
}

/** A JSON Schema for each kind and version. Paths are relative to the schemas folder. */
export function emitJsonSchemas(
  crds: readonly Located<Crd>[],
  config: LabelConfig,
): { files: OutputFile[]; diagnostics: Diagnostic[] } {
  const { versions, diagnostics } = versionFiles(crds, schemaPath);
  const files = versions.map(({ crd, version, path }) => {
    const schema = {
      $comment: GENERATED_HEADER,
      $schema: "http://json-schema.org/draft-07/schema#",
      title: `${crd.spec.names.kind} (${version.apiVersion}${version.isServed ? "" : ", not served"})`,
      ...toJsonSchema(version, { amend: labelAmender(config, crd, version) }),
    };
    return { path, text: `${stringifyJson(schema, "  ")}\n` };
  });
  return { files, diagnostics };
}
