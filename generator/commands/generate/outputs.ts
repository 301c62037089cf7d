import { type Diagnostic, error, hasErrors, InputError } from "../../common/diagnostic.ts";
import type { OutputFile } from "../../common/output.ts";
import { topicOf } from "../../config/ignore.ts";
import { outputFolders } from "../../config/output.ts";
import { configError, type Entry } from "../../config/reader.ts";
import type { Config } from "../../config/types.ts";
import { emitModels } from "../../models/index.ts";
import { emitPolicies, emitWorkloadModel } from "../../placement/emit.ts";
import type { Build } from "../../workspace/build.ts";
import { portable } from "../../workspace/paths.ts";
import { type Project, resolvePath } from "../../workspace/project.ts";
import { kubectlErrors, parseSource } from "../../yaml/source.ts";
import { createCrdEmitter, leftOutWarnings } from "./crd-files.ts";
import { releaseSizeWarnings } from "./release-size.ts";

export interface PlannedFile {
  /** Absolute. */
  path: string;
  text: string;
  /** The entry of `output` that asks for it. */
  folder: Entry<string>;
  /** Its name in the lock. An input that is patched in place has none, so that it is never removed. */
  listedAs: string | undefined;
  /** Whether it may be asked for twice, as by a folder that `output.crds` lists twice. */
  mayRepeat?: boolean | undefined;
  /** The CRD file that it is made from. */
  input?: string | undefined;
  /** The names of the CRDs that are written there. Models and their like have none. */
  crds?: string[] | undefined;
  /** For a Helm template, its manifests without the Helm text. */
  rendered?: string | undefined;
}

function under(project: Project, folder: Entry<string>, { path, text }: OutputFile): PlannedFile {
  const { host } = project;
  // Not normalised where a variable stands in it, since `${DIR}/..` is not `.`.
  const written = portable(host, folder.value);
  const listedAs = written.includes("${") ? `${written}/${path}` : host.path.posix.join(written, path);
  return { path: host.path.join(resolvePath(project, folder), path), text, folder, listedAs };
}

function plannedCrdFiles(project: Project, { inputs, outputs }: Build): PlannedFile[] {
  const filesOf = createCrdEmitter(project, inputs);
  return outputs.flatMap((built) =>
    filesOf(built).map(({ inPlace, ...file }) =>
      inPlace
        ? { ...file, folder: built.output, listedAs: undefined, mayRepeat: true }
        : { ...file, ...under(project, built.output, file), mayRepeat: built.output.isShorthand },
    ),
  );
}

/** What kubectl cannot parse in an input. It is an error if a written file has it too; JSON, for one, is printed anew. */
function syntaxFaults({ inputs }: Build, files: readonly PlannedFile[]): Diagnostic[] {
  return inputs.flatMap(({ path, source, crds }) => {
    const faults = kubectlErrors([source]);
    if (faults.length === 0) return [];
    const names = crds.map(({ generated }) => generated.metadata.name);
    const copies = files.filter((file) => file.input === path || file.crds?.some((name) => names.includes(name)));
    const written = kubectlErrors(copies.map((file) => parseSource(file.path, file.rendered ?? file.text)));
    const about = crds.map(({ generated }) => topicOf(generated));
    return faults.map((fault): Diagnostic => ({ ...fault, severity: written.length > 0 ? "error" : "warning", about }));
  });
}

function emptyOutputErrors(config: Config, { crds }: Build, files: readonly PlannedFile[]): Diagnostic[] {
  return outputFolders(config)
    .filter((folder) => !files.some((file) => file.folder === folder))
    .map((folder) => {
      const cause = folder === config.output.policies ? "the config has no policy" : '"crds" gives it no CRD';
      return error("empty-output", `nothing is written to ${folder.value}, since ${cause}`, {
        ...config.locate(folder.at),
        hint: 'Add what it is made from, or remove it from "output".',
        about: crds.map(({ value }) => topicOf(value)),
      });
    });
}

function nowhereError(config: Config): Diagnostic {
  const message = "this is enforced by a policy, but no policy is written, so nothing would enforce it";
  return configError(
    config,
    "config",
    config.admissionPolicy.entries[0] ?? [],
    message,
    'Name a folder under "output.policies".',
  );
}

/** Every file that the config asks for. */
export async function planOutputs(
  project: Project,
  build: Build,
): Promise<{ files: PlannedFile[]; diagnostics: Diagnostic[] }> {
  const { config } = project;
  const { models, policies, schemas, types } = config.output;
  const files = plannedCrdFiles(project, build);
  const diagnostics = [
    ...syntaxFaults(build, files),
    ...leftOutWarnings(build),
    ...(await releaseSizeWarnings(project, files)),
  ];
  const add = (folder: Entry<string>, emitted: { files: OutputFile[]; diagnostics: Diagnostic[] }): void => {
    files.push(...emitted.files.map((file) => under(project, folder, file)));
    diagnostics.push(...emitted.diagnostics);
  };
  if (models) {
    add(models, emitModels(build.crds, config, models.runtime));
    if (models.runtime === "inline") {
      add(models, { files: [(await import("../../models/inline-runtime.ts")).INLINE_RUNTIME], diagnostics: [] });
    }
    add(models, { files: emitWorkloadModel(config), diagnostics: [] });
  }
  if (schemas) add(schemas, (await import("../../emit/json-schema.ts")).emitJsonSchemas(build.crds, config));
  if (types) add(types, await (await import("../../models/declarations.ts")).emitDeclarations(build.crds));
  if (policies) add(policies, emitPolicies(config));
  if (build.policy.length > 0) {
    if (!policies) throw new InputError(nowhereError(config));
    const { policyFile } = await import("../../enforce/index.ts");
    add(policies, { files: [policyFile(config, build.policy)], diagnostics: [] });
  }
  if (!hasErrors(diagnostics)) diagnostics.push(...emptyOutputErrors(config, build, files));
  return { files, diagnostics: build.silencer.heard(diagnostics, build.crds) };
}
