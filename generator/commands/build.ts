import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import type { Located } from "../common/located.ts";
import { reportProgress } from "../common/progress.ts";
import { Silencer } from "../config/ignore.ts";
import type { Lock, OwnedRule } from "../config/lock.ts";
import type { InjectedRule } from "../config/targets.ts";
import { inject } from "../inject/index.ts";
import type { Crd } from "../schema/types.ts";
import type { SourceFile } from "../yaml/source.ts";
import { type CrdManifest, crdsOf, noCrdsIn } from "./crds.ts";
import type { Host } from "./host.ts";
import { installDiagnostics } from "./install-check.ts";
import { listedPath, loadLock } from "./lock-file.ts";
import { isInside, stemOf } from "./paths.ts";
import { findInputs, type Project, resolvePath } from "./project.ts";
import { emptyFileWarnings, readSources } from "./read.ts";

export interface CrdInput {
  /** Absolute. */
  path: string;
  source: SourceFile;
  /** Each CRD of the file, and what it has become. */
  crds: { manifest: CrdManifest; generated: Crd }[];
}

/** A project's CRDs as generated, before anything is proved or written. */
export interface Build {
  /** A place in one leads to the input file or, where the config put it there, to the config. */
  crds: Located<Crd>[];
  injected: InjectedRule[];
  /** From checking the generated CRDs. With an error among them, there is no use in going on. */
  diagnostics: Diagnostic[];
  inputs: CrdInput[];
  /** The lock as the last run left it, and the rules for the next one to list. */
  lock: Lock | undefined;
  owned: OwnedRule[];
}

/** Whether writing an input to a folder is patching it in place, be it through a link. */
export function liesIn(host: Host, folder: string, input: string): boolean {
  const real = host.disk.realPath(input);
  return (
    isInside(host, folder, input) ||
    isInside(host, host.disk.realPath(folder), real) ||
    host.disk.realPath(host.path.join(folder, host.path.basename(input))) === real
  );
}

/** Where `crds` covers an output folder too, the copies that an earlier run wrote there are no inputs. */
function withoutOwnCopies(project: Project, found: readonly string[], lock: Lock | undefined): string[] {
  const { host } = project;
  const written = new Set(lock?.files.map((file) => listedPath(project, file)));
  const originals = new Set(found.filter((path) => !written.has(path)).map((path) => stemOf(host, path)));
  return found.filter((path) => !(written.has(path) && originals.has(stemOf(host, path))));
}

async function checkCrds({ config }: Project, crds: readonly Located<Crd>[]): Promise<Diagnostic[]> {
  const silencer = new Silencer(config);
  const findings = crds.flatMap((crd) => {
    reportProgress(`Checking ${crd.value.metadata.name}`);
    return installDiagnostics(crd, config.kubernetes, silencer);
  });
  if (silencer.unusedWarnings().length > 0) {
    // An entry may be there for a warning, which only `lint` shows.
    const { lintWarnings } = await import("./lint.ts");
    for (const crd of crds) lintWarnings(crd, silencer);
  }
  return [...findings, ...silencer.unusedWarnings()];
}

/** Loads the CRDs, injects and checks them. Throws an `InputError` where the config or an input is at fault. */
export async function buildCrds(project: Project): Promise<Build> {
  const { config, host } = project;
  const lock = loadLock(project);
  const paths = withoutOwnCopies(project, findInputs(project, config.crds), lock);
  const sources = await readSources(host, paths);
  const manifests = crdsOf(sources);
  if (paths.length > 0 && manifests.length === 0) {
    throw new InputError({ ...noCrdsIn(config.crds.map(({ value }) => value)), ...config.locate(["crds"]) });
  }

  const folders = config.output.crds.filter(({ helm }) => !helm).map((entry) => resolvePath(project, entry));
  const inputs = sources.map((source, index): CrdInput => ({ path: paths[index] as string, source, crds: [] }));
  const inputOf = new Map(inputs.flatMap((input) => input.source.documents.map((document) => [document, input])));
  const requests = manifests.map((crd) => {
    const input = inputOf.get(crd.document) as CrdInput;
    return { crd, input, inPlace: folders.some((folder) => liesIn(host, folder, input.path)) };
  });
  const { crds, injected, owned, diagnostics } = inject(config, requests, lock?.rules ?? []);
  for (const [index, { crd, input }] of requests.entries()) {
    input.crds.push({ manifest: crd, generated: (crds[index] as Located<Crd>).value });
  }
  if (!hasErrors(diagnostics)) diagnostics.push(...(await checkCrds(project, crds)));
  return { crds, injected, diagnostics: [...emptyFileWarnings(sources), ...diagnostics], inputs, lock, owned };
}
