import type { Diagnostic } from "../common/diagnostic.ts";
import { type Json, valueAt, withValueAt } from "../common/json.ts";
import type { OutputFile } from "../common/output.ts";
import type { Entry } from "../config/types.ts";
import { type GeneratedDocument, helmTemplate } from "../emit/helm.ts";
import { emitModels } from "../models/index.ts";
import { emitPolicies, emitWorkloadModel } from "../placement/emit.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { joinDocuments, rewriteDocument } from "../yaml/rewrite.ts";
import { type Build, type CrdInput, liesIn } from "./build.ts";
import { portable } from "./paths.ts";
import { type Project, resolvePath } from "./project.ts";

export interface PlannedFile {
  /** Absolute. */
  path: string;
  text: string;
  /** The entry of `output` that asks for it. */
  folder: Entry<string>;
  /** Its name in the lock. An input that is patched in place has none, so that it is never removed. */
  listedAs: string | undefined;
  /** The CRD file that it is made from. */
  input?: string | undefined;
  /** The names of the CRDs that are written there. Models and their like have none. */
  crds?: string[] | undefined;
}

function generatedDocuments({ source, crds }: CrdInput): GeneratedDocument[] {
  const values = new Map(source.documents.map((document) => [document, document.value]));
  for (const { manifest, generated } of crds) {
    const { document, path } = manifest;
    values.set(document, withValueAt(values.get(document) ?? null, path, generated as unknown as Json));
  }
  return [...values].map(([document, value]) => ({
    value,
    text: rewriteDocument(document, value),
    manifests: manifestsOf([document]).map(({ path }) => valueAt(value, path) ?? null),
  }));
}

function under(project: Project, folder: Entry<string>, { path, text }: OutputFile): PlannedFile {
  const { host } = project;
  // Not normalised where a variable stands in it, since `${DIR}/..` is not `.`.
  const written = portable(host, folder.value);
  const listedAs = written.includes("${") ? `${written}/${path}` : host.path.posix.join(written, path);
  return { path: host.path.join(resolvePath(project, folder), path), text, folder, listedAs };
}

function crdFiles(project: Project, input: CrdInput): PlannedFile[] {
  const { host } = project;
  const folders = project.config.output.crds.filter((one) => !one.helm);
  const helm = project.config.output.crds.find((one) => one.helm);
  if (folders.length === 0 && !helm) return [];
  const documents = generatedDocuments(input);
  const name = host.path.basename(input.path);
  const text = joinDocuments(
    input.source,
    documents.map((document) => document.text),
  );
  const files = folders.map((folder) =>
    liesIn(host, resolvePath(project, folder), input.path)
      ? { path: input.path, text, folder, listedAs: undefined }
      : under(project, folder, { path: name, text }),
  );
  if (helm) {
    files.push(
      under(project, helm, {
        path: name.replace(/\.json$/i, ".yaml"),
        text: helmTemplate(documents, helm.helm?.snippets ?? {}),
      }),
    );
  }
  return files.map((file) => ({
    ...file,
    input: input.path,
    crds: input.crds.map(({ generated }) => generated.metadata.name),
  }));
}

/** Every file that the config asks for. */
export function planOutputs(project: Project, build: Build): { files: PlannedFile[]; diagnostics: Diagnostic[] } {
  const { config } = project;
  const { models, policies } = config.output;
  const files = build.inputs.flatMap((input) => crdFiles(project, input));
  const diagnostics: Diagnostic[] = [];
  const add = (folder: Entry<string>, emitted: { files: OutputFile[]; diagnostics: Diagnostic[] }): void => {
    files.push(...emitted.files.map((file) => under(project, folder, file)));
    diagnostics.push(...emitted.diagnostics);
  };
  if (models) {
    add(models, emitModels(build.crds, config));
    add(models, { files: emitWorkloadModel(config), diagnostics: [] });
  }
  if (policies) add(policies, emitPolicies(config));
  return { files, diagnostics };
}
