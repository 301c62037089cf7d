import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import { jsonEquals } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { Config } from "../config/types.ts";
import type { Crd } from "../crd/types.ts";
import { type InstalledCrd, installedCrds } from "../crossplane/derive.ts";
import type { SourceFile } from "../yaml/source.ts";
import type { CheckSettings } from "./check-settings.ts";
import { type CrdManifest, definitionsIn, fullKindOf } from "./crds.ts";
import type { Host } from "./host.ts";
import { displayName, stemOf } from "./paths.ts";
import type { Project } from "./project.ts";
import { readArguments } from "./read.ts";

/** `kubectlError` is for a CRD that nothing else reads as a file. */
export type NamedCrd = InstalledCrd & { kubectlError?: Diagnostic | undefined };

function changesCrds({ config }: Project): boolean {
  return [config.rules, config.patches, config.domains, config.deniedLabels].some(({ length }) => length > 0);
}

/**
 * The CRDs with the config's patches and rules. These may be about CRDs that are not given, or have been applied
 * already, so where they do not fit as they are, the config's own CRDs stand in.
 */
async function withRules(
  project: Project,
  given: readonly CrdManifest[],
  silencer: CheckSettings["silencer"],
): Promise<Located<Crd>[]> {
  const { host, config } = project;
  const [{ inject }, { withVariables }] = await Promise.all([
    import("../inject/index.ts"),
    import("./patch-values.ts"),
  ]);
  function injectInto(manifests: readonly CrdManifest[]): Located<Crd>[] {
    const inputs = manifests.map((crd) => ({ crd, stem: stemOf(host, crd.document.file) }));
    const { crds, diagnostics } = inject({ ...config, patches: withVariables(project, config.patches) }, inputs);
    const heard = silencer.heard(diagnostics, crds);
    if (hasErrors(heard)) throw new InputError(...heard);
    return crds;
  }
  if (config.crds.length === 0) return injectInto(given);
  const alone = new InputErrors().attempt(() => injectInto(given));
  if (alone) return alone;

  const { inputs, outputs } = await (await import("./build.ts")).buildCrds(project);
  const own = inputs.flatMap(({ crds }) => crds);
  const results = [
    ...own.map(({ generated }) => generated),
    ...outputs.flatMap(({ crds }) => Array.from(crds.values(), ({ crd }) => crd.value)),
  ];
  const plain = given.filter(({ value }) => !results.some(({ spec }) => jsonEquals(spec, value.spec)));
  const kinds = new Set(plain.map(({ value }) => fullKindOf(value)));
  const others = own.map(({ manifest }) => manifest).filter(({ value }) => !kinds.has(fullKindOf(value)));
  const injected = injectInto([...plain, ...others]);
  return given.map((crd) => injected[plain.indexOf(crd)] ?? crd);
}

/** A policy that denies is reported as its rules would be by the CRD, at the field. Any other is only run. */
export function asJudged(crd: InstalledCrd, { admissionPolicy }: Config): InstalledCrd {
  return admissionPolicy.actions.includes("Deny") ? crd : (crd.plain ?? crd);
}

/** Adds the rules with `enforcedBy: policy`. Where they name other kinds too, the config's own CRDs stand in. */
async function withPolicy(
  project: Project,
  given: readonly InstalledCrd[],
  silencer: CheckSettings["silencer"],
): Promise<{ crds: InstalledCrd[]; policy: Located[] }> {
  const { config } = project;
  const { Enforcement } = await import("./enforcement.ts");
  function enforce(others: readonly InstalledCrd[]): { crds: InstalledCrd[]; policy: Located[] } {
    const enforcement = new Enforcement(config, [...given, ...others], silencer);
    if (hasErrors(enforcement.diagnostics)) throw new InputError(...enforcement.diagnostics);
    return { crds: given.map((crd) => asJudged(enforcement.seen(crd), config)), policy: enforcement.documents };
  }
  if (config.crds.length === 0) return enforce([]);
  const alone = new InputErrors().attempt(() => enforce([]));
  if (alone) return alone;
  const kinds = new Set(given.map(({ value }) => fullKindOf(value)));
  const { crds } = await (await import("./build.ts")).buildCrds(project);
  return enforce(crds.map((crd) => crd.plain ?? crd).filter(({ value }) => !kinds.has(fullKindOf(value))));
}

interface Configured {
  crds: NamedCrd[];
  policy: Located[];
  /** A config that was only found. */
  unappliedConfig: string | undefined;
}

/** CRDs that the config does not list, with its rules if it was named. */
export async function withNamedConfig(
  given: readonly CrdManifest[],
  { project, isConfigNamed, silencer }: CheckSettings,
): Promise<Configured> {
  const hasRules = project !== undefined && changesCrds(project);
  const crds = hasRules && isConfigNamed ? await withRules(project, given, silencer) : given;
  const installed = crds.flatMap((definition, index): NamedCrd[] =>
    installedCrds(definition).map((crd) => ({ ...crd, kubectlError: given[index]?.document.kubectlError })),
  );
  const hasPolicy = isConfigNamed && project?.config.admissionPolicy.entries.length;
  return {
    ...(hasPolicy ? await withPolicy(project, installed, silencer) : { crds: installed, policy: [] }),
    unappliedConfig: hasRules && !isConfigNamed ? displayName(project.host, project.file) : undefined,
  };
}

/** The CRDs of `--crds`. */
export async function loadNamedCrds(
  host: Host,
  patterns: readonly string[],
  settings: CheckSettings,
): Promise<Configured & { sources: SourceFile[] }> {
  const sources = await readArguments(host, patterns);
  return { ...(await withNamedConfig(definitionsIn(sources, patterns), settings)), sources };
}

/** For a summary. */
export function unappliedNote(config: string): string {
  return `the rules of ${config} were not applied to CRDs that it does not list; name it with --config for that`;
}
