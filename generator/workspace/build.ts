import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { InputErrors } from "../common/input-errors.ts";
import { type JsonObject, jsonEquals, stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { reportProgress } from "../common/progress.ts";
import { COST_HINT, METADATA_HINT } from "../config/enforcement.ts";
import { aboutNode, Silencer, topicOf } from "../config/ignore.ts";
import type { CrdEdits, Pin } from "../config/lock.ts";
import { mayPatchInPlace } from "../config/output.ts";
import { configError } from "../config/reader.ts";
import { groupKindOf, selects } from "../config/selection.ts";
import { isSource, localEntries } from "../config/sources.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config, CrdOutput, Patch } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import { describeSite, sitesAt } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import { definitionsOf, type InstalledCrd, installedCrds } from "../crossplane/derive.ts";
import { crdNamesIn } from "../emit/crd-names.ts";
import { Draft } from "../inject/draft.ts";
import type { History } from "../inject/in-place.ts";
import { type Injection, inject } from "../inject/index.ts";
import { ambiguousKindWarnings } from "../inject/select.ts";
import { misspeltLabelWarnings } from "../karpenter/misspelt-labels.ts";
import type { SourceFile } from "../yaml/source.ts";
import { type CrdManifest, crdManifestsOf, crdsOf, noCrdsIn } from "./crds.ts";
import { historiesIn, resolvedSource, withRestoredText } from "./in-place.ts";
import { clashErrors, installDiagnostics, isLeftToInstaller } from "./install-check.ts";
import { listedPath, loadRecords, ownSection, type Records } from "./lock-file.ts";
import { type OutputCrd, outputCrds } from "./output-crds.ts";
import { literalTemplates, withVariables } from "./patch-values.ts";
import { displayName, isInside, stemOf } from "./paths.ts";
import { findInputs, type Project, resolvePath } from "./project.ts";
import { emptyFileWarnings, readSources, readText } from "./read.ts";
import type { Fetched } from "./sources.ts";

export interface CrdInput {
  /** Absolute. */
  path: string;
  /** From a git or URL source, and so not at `path`. */
  isFetched?: boolean;
  source: SourceFile;
  /** Its text on disk. `source` may have what a dropped patch gives back. */
  asRead: string;
  /** Each CRD of the file, and what it has become. One that is patched in place has `edits`. */
  crds: { manifest: CrdManifest; generated: Crd; edits: CrdEdits | undefined }[];
}

/** The CRDs that an entry of `output.crds` or `output.helm` selects, each as it is written there. */
export interface BuiltOutput {
  output: CrdOutput;
  crds: Map<CrdManifest, OutputCrd>;
  /** What a cluster gets of them: an XRD stands as the CRDs that Crossplane derives. */
  installed: Pick<OutputCrd, "crd" | "generated" | "changesSchema">[];
}

/** A project's CRDs as generated, before anything is proved or written. */
export interface Build {
  /** A place in one leads to the input file or, where the config put it there, to the config. */
  crds: InstalledCrd[];
  injected: InjectedRule[];
  /** From checking the generated CRDs. With an error among them, there is no use in going on. */
  diagnostics: Diagnostic[];
  /** Has heard `diagnostics`. What later stages find goes through it too. */
  silencer: Silencer;
  inputs: CrdInput[];
  pins: readonly Pin[];
  outputs: BuiltOutput[];
  /**
   * The policy for the rules with `enforcedBy: policy`, and its binding. Those rules also stand in `crds`, `injected`
   * and each output's `installed`, but in nothing that is written as a CRD.
   */
  policy: Located<JsonObject>[];
}

/** Whether writing an input to an output is patching it in place, be it through a link. */
export function patchesInPlace(
  project: Project,
  output: CrdOutput,
  { path: input, isFetched }: Pick<CrdInput, "path" | "isFetched">,
): boolean {
  if (isFetched || !mayPatchInPlace(output)) return false;
  const { host } = project;
  const folder = resolvePath(project, output);
  const real = host.disk.realPath(input);
  return (
    isInside(host, folder, input) ||
    isInside(host, host.disk.realPath(folder), real) ||
    host.disk.realPath(host.path.join(folder, host.path.basename(input))) === real
  );
}

/** The inputs that are patched in place and have a merge conflict which `generate` can resolve, with their texts. */
function resolvedInputs(project: Project, records: Records, paths: readonly string[]): Map<string, CrdInput> {
  const { host, config } = project;
  if (ownSection(records).inPlace.size === 0) return new Map();
  const historyOf = historiesIn(project, records);
  const resolved = paths.flatMap((path): [string, CrdInput][] => {
    if (!host.disk.stat(path)?.isFile || !config.output.crds.some((one) => patchesInPlace(project, one, { path })))
      return [];
    const asRead = new InputErrors().attempt(() => readText(host, path)) ?? "";
    const source = resolvedSource(displayName(host, path), asRead, historyOf);
    return source ? [[path, { path, source, asRead, crds: [] }]] : [];
  });
  return new Map(resolved);
}

/** Where `crds` covers an output folder too, the copies that an earlier run wrote there are no inputs. */
async function readInputs(project: Project, records: Records, fetched: Fetched["files"]): Promise<CrdInput[]> {
  const { host, config } = project;
  const found = findInputs(project, localEntries(config.crds));
  const written = new Set([...ownSection(records).files.keys()].map((file) => listedPath(project, file)));
  const resolved = resolvedInputs(project, records, found);
  const sources = new Map([...resolved].map(([path, { source }]) => [path, source]));
  const read = async (paths: readonly string[]): Promise<void> => {
    for (const [index, source] of (await readSources(host, paths)).entries())
      sources.set(paths[index] as string, source);
  };
  await read(found.filter((path) => !written.has(path) && !resolved.has(path)));
  const stems = new Set([...sources.keys(), ...fetched.map(({ path }) => path)].map((path) => stemOf(host, path)));
  const names = new Set(
    crdManifestsOf([...sources.values(), ...fetched.map(({ source }) => source)]).map(({ value }) =>
      stringAt(value, ["metadata", "name"]),
    ),
  );
  const isCopy = (path: string): boolean =>
    stems.has(stemOf(host, path)) || (crdNamesIn(readText(host, path)) ?? []).some((name) => names.has(name));
  await read(found.filter((path) => written.has(path) && !isCopy(path)));
  const local = found.flatMap((path) => {
    const source = sources.get(path);
    return resolved.get(path) ?? (source ? { path, source, asRead: source.text, crds: [] } : []);
  });
  return [...local, ...fetched.map((one) => ({ ...one, isFetched: true, asRead: one.source.text, crds: [] }))];
}

/** A file with nothing in it is what a failed download leaves, and going on would remove its CRDs from the outputs. */
function emptyInputs(inputs: readonly CrdInput[], crds: readonly Located<Crd>[]): Diagnostic[] {
  return inputs.flatMap(({ source, isFetched }) =>
    emptyFileWarnings([source]).map((one): Diagnostic => {
      const isBlank = !isFetched && source.documents.every(({ text }) => text.trim() === "");
      return isBlank ? { ...one, severity: "error", about: crds.map(({ value }) => topicOf(value)) } : one;
    }),
  );
}

/** What `lint` would refuse. A key that only kubectl refuses is an error where the CRD is written with it. */
function installChecks(
  { kubernetes, locate }: Config,
  { crds, injected, inputs, outputs, silencer }: Build,
  unchecked: ReadonlySet<Crd>,
): Diagnostic[] {
  const check = (crd: Located<Crd>, isStrict: boolean): Diagnostic[] => {
    reportProgress(`Checking ${crd.value.metadata.name}`);
    return installDiagnostics(crd, kubernetes, silencer, { isStrict }).map((one) => {
      const isOfMetadata = one.code === "invalid-schema" && one.field?.endsWith("Schema.properties[metadata]");
      if (isOfMetadata && injected.some(({ path }) => formatPath(path) === "metadata"))
        return { ...one, hint: METADATA_HINT };
      if (one.file !== locate().file) return one;
      if (["rule-cost", "schema-cost"].includes(one.code))
        return { ...one, hint: [one.hint, COST_HINT].filter(Boolean).join("\n") };
      // Where the server or Crossplane drops a key in silence, a patch that sets one does nothing.
      return ["unknown-keyword", "crossplane-drops"].includes(one.code) ? { ...one, severity: "error" } : one;
    });
  };
  const written = outputs.map((built) => [...built.crds.values()]);
  const unpatched = new Set(written.flat().flatMap(({ generated, isPatched }) => (isPatched ? [] : generated)));
  const fetched = new Set(
    inputs.flatMap(({ isFetched, crds: own }) => (isFetched ? own : [])).map(({ generated }) => generated),
  );
  const checkInput = (crd: Located<Crd>): Diagnostic[] => {
    const isOnlyRead = fetched.has(crd.value) && !unpatched.has(crd);
    return check(crd, unpatched.has(crd)).filter((one) => !(isOnlyRead && isLeftToInstaller(one)));
  };
  const all = [
    ...definitionsOf(crds).flatMap((crd) => (unchecked.has(crd.value) ? [] : checkInput(crd))),
    ...written.flat().flatMap(({ crd, isPatched }) => (isPatched ? check(crd, true) : [])),
    ...written.flatMap((some) =>
      clashErrors(
        some.map(({ crd }) => crd),
        silencer,
      ),
    ),
  ];
  // What several outputs have in common is said once.
  return [...groupBy(all, ({ severity: _, ...rest }) => JSON.stringify(rest)).values()].flatMap(
    (same) => same.find(({ severity }) => severity === "error") ?? same.slice(0, 1),
  );
}

/** A source may have a thousand CRDs that the config leaves as they are. */
function fetchedAsTheyAre(inputs: readonly CrdInput[]): Crd[] {
  const crds = inputs.flatMap(({ isFetched, crds: own }) => (isFetched ? own : []));
  return crds.flatMap(({ manifest, generated }) => (jsonEquals(manifest.value, generated) ? generated : []));
}

async function checkBuild(config: Config, build: Build, unchecked: readonly Crd[]): Promise<Diagnostic[]> {
  const { crds, injected, silencer } = build;
  const kinds = crds.map(({ value }) => groupKindOf(value));
  const diagnostics = [
    ...installChecks(config, build, new Set(unchecked)),
    ...silencer.heard([...ambiguousKindWarnings(config, kinds), ...misspeltLabelWarnings(config)], crds),
    ...literalTemplates(config, kinds, silencer),
  ];
  if (!hasErrors(diagnostics) && injected.some(({ origin }) => origin.kind === "custom" || origin.kind === "named")) {
    const { ownRuleWarnings } = await import("./lint-warnings.ts");
    diagnostics.push(...ownRuleWarnings(crds, injected, silencer, config.kubernetes));
  }
  // The run ends here, and an entry that was meant for one of these errors may be what is wrong.
  return hasErrors(diagnostics) ? [...diagnostics, ...(await unusedIgnores(config, build, "lint"))] : diagnostics;
}

/** Warnings for the entries of `ignore` that silenced nothing in a whole run. */
export async function unusedIgnores(
  config: Config,
  { crds, silencer }: Build,
  command: "lint" | "generate" | "test",
): Promise<Diagnostic[]> {
  if (silencer.unusedWarnings().length > 0) {
    // An entry may be there for a warning, which only `lint` shows.
    const { lintWarnings } = await import("./lint-warnings.ts");
    for (const crd of definitionsOf(crds)) lintWarnings(crd, silencer, config.kubernetes);
  }
  return silencer.unusedWarnings(command);
}

function withPatches(project: Project, patches: readonly Patch[]): Config {
  return { ...project.config, patches: withVariables(project, patches) };
}

/** Runs the config on the inputs, and fills in their `crds`. */
function injectInto(
  project: Project,
  inputs: readonly CrdInput[],
  historyOf: (crd: CrdManifest) => History,
): Injection {
  const { config } = project;
  const inputOf = new Map(inputs.flatMap((input) => input.source.documents.map((document) => [document, input])));
  const requests = crdsOf(inputs.map(({ source }) => source)).map((crd) => {
    const input = inputOf.get(crd.document) as CrdInput;
    const inPlace = config.output.crds.some(
      (output) => selects(output, groupKindOf(crd.value)) && patchesInPlace(project, output, input),
    );
    return { crd, input, history: inPlace ? historyOf(crd) : undefined, stem: stemOf(project.host, input.path) };
  });
  const injection = inject(withPatches(project, config.patches), requests);
  for (const [index, { crd, input }] of requests.entries()) {
    const generated = (injection.crds[index] as Draft).value;
    input.crds.push({ manifest: crd, generated, edits: injection.inPlace[index]?.edits });
  }
  return injection;
}

/** Where a patch is undone, the file gets its own text back first, so that every output is made from that text. */
function injectRestoring(project: Project, inputs: readonly CrdInput[], records: Records): Injection {
  const historyOf = historiesIn(project, records);
  const first = injectInto(project, inputs, historyOf);
  if (hasErrors(first.diagnostics) || !first.inPlace.some((one) => one?.restored.length)) return first;
  const done = new Map(first.crds.map(({ value }, index) => [value.metadata.name, first.inPlace[index]]));
  for (const input of inputs) {
    const crds = input.crds.splice(0).flatMap(({ manifest, generated: value }) => {
      const restored = done.get(value.metadata.name)?.restored ?? [];
      return done.get(value.metadata.name) ? { manifest, value, restored } : [];
    });
    if (crds.length > 0) input.source = withRestoredText(input.source, crds);
  }
  const again = (crd: CrdManifest): History => ({ ...historyOf(crd), edits: done.get(crd.value.metadata.name)?.edits });
  return { ...injectInto(project, inputs, again), diagnostics: first.diagnostics };
}

function builtOutputs(
  project: Project,
  inputs: readonly CrdInput[],
  crds: readonly Draft[],
  diagnostics: Diagnostic[],
  installed: readonly InstalledCrd[] = [],
): BuiltOutput[] {
  const byDefinition = groupBy(installed, (crd) => crd.xrd ?? crd);
  const manifests = inputs.flatMap((input) => input.crds.map(({ manifest }) => manifest));
  return project.config.output.crds.map((output): BuiltOutput => {
    const made = outputCrds(withPatches(project, output.patches), output, crds);
    diagnostics.push(...made.diagnostics);
    return {
      output,
      crds: new Map(made.crds.flatMap((crd, index) => (crd ? [[manifests[index] as CrdManifest, crd]] : []))),
      installed: made.crds.flatMap((one) => {
        const generated = one && byDefinition.get(one.generated);
        if (!generated) return [];
        const written = one.crd === one.generated ? generated : installedCrds(one.crd);
        return written.map((crd, index) => ({ ...one, crd, generated: generated[index] ?? crd }));
      }),
    };
  });
}

/** What the outputs would make of the inputs as they stand, with no patch or rule of the config's top level. */
export function outputsOfInputs(project: Project, { inputs }: Build): BuiltOutput[] {
  const drafts = inputs.flatMap(({ path, crds }) =>
    crds.map(({ manifest }) => new Draft(manifest, project.config.locate, stemOf(project.host, path))),
  );
  return builtOutputs(project, inputs, drafts, []);
}

/** A rule in an XRD is one in each CRD that Crossplane derives. Where it gets lost, `diagnostics` gains an error. */
function installedRules(
  config: Config,
  rules: readonly InjectedRule[],
  crds: readonly InstalledCrd[],
  diagnostics: Diagnostic[],
): InjectedRule[] {
  const byXrd = groupBy(crds, ({ xrd }) => xrd?.value);
  return rules.flatMap((one) => {
    const derived = byXrd.get(one.crd);
    if (!derived) return one;
    const sites = derived
      .flatMap(({ value }) => sitesAt(value, one.path))
      .filter(({ schema }) => schema["x-kubernetes-validations"]?.includes(one.rule));
    if (sites.length < derived.length) {
      const message = `${describeSite(one)}: Crossplane would drop this rule`;
      const hint = "It keeps rules on spec, on status and on your own fields in them. One on spec can read its fields.";
      const refusal = configError(config, "crossplane-drops", one.origin.entry.at, message, hint);
      diagnostics.push({ ...refusal, about: aboutNode(one) });
    }
    return sites.map((site) => ({ ...one, ...site }));
  });
}

async function fetchSources(project: Project, { committed }: Records, isPinning: boolean): Promise<Fetched> {
  const sources = project.config.crds.filter(isSource);
  if (sources.length === 0) return { files: [], pins: [], warnings: [] };
  return (await import("./sources.ts")).loadSources(project, sources, committed.own?.sources ?? [], isPinning);
}

async function withPolicy(config: Config, build: Build): Promise<Build> {
  const { Enforcement } = await import("./enforcement.ts");
  const { crds, silencer } = build;
  const enforcement = new Enforcement(config, crds, silencer);
  const diagnostics = [...build.diagnostics, ...enforcement.diagnostics];
  if (hasErrors(diagnostics)) return { ...build, diagnostics };
  const ofOutputs: Diagnostic[] = [];
  const outputs = build.outputs.map((built) => ({
    ...built,
    installed: built.installed.map((one) => enforcement.inOutput(built.output, one, ofOutputs)),
  }));
  return {
    ...build,
    crds: crds.map((crd) => enforcement.seen(crd)),
    injected: [...enforcement.moved(build.injected), ...enforcement.rules],
    outputs,
    policy: enforcement.documents,
    diagnostics: [...diagnostics, ...silencer.heard(ofOutputs, crds)],
  };
}

/**
 * Loads the CRDs, injects and checks them. `generate` puts `pins` in the lock, and `validate` checks a fetched CRD
 * itself, if it uses it. Throws an `InputError` where the config or an input is at fault.
 */
export async function buildCrds(project: Project, command?: "generate" | "validate"): Promise<Build> {
  const { config } = project;
  const records = await loadRecords(project);
  const { files, pins, warnings } = await fetchSources(project, records, command === "generate");
  const inputs = await readInputs(project, records, files);
  if (inputs.length > 0 && crdManifestsOf(inputs.map(({ source }) => source)).length === 0) {
    throw new InputError({
      ...noCrdsIn(localEntries(config.crds).map(({ value }) => value)),
      ...config.locate(["crds"]),
    });
  }
  const { crds: drafts, injected: written, diagnostics } = injectRestoring(project, inputs, records);
  const crds = drafts.flatMap(installedCrds);
  const injected = installedRules(config, written, crds, diagnostics);
  const outputs = builtOutputs(project, inputs, drafts, diagnostics, crds);
  const silencer = new Silencer(config);
  const heard = silencer.heard([...warnings, ...emptyInputs(inputs, crds), ...diagnostics], crds);
  const build = { crds, injected, diagnostics: heard, silencer, inputs, pins, outputs, policy: [] };
  if (!hasErrors(heard))
    heard.push(...(await checkBuild(config, build, command === "validate" ? fetchedAsTheyAre(inputs) : [])));
  return hasErrors(heard) || config.admissionPolicy.entries.length === 0 ? build : withPolicy(config, build);
}
