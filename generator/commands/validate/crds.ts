import { type Diagnostic, hasErrors, InputError, warning } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { jsonEquals } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { topicOf } from "../../config/ignore.ts";
import type { Crd } from "../../crd/types.ts";
import { definitionsOf, installedCrds } from "../../crossplane/derive.ts";
import { positionOf } from "../../report/parts.ts";
import type { CheckSettings } from "../../workspace/check-settings.ts";
import { type CrdManifest, crdsOf, fullKindOf } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { clashErrors, installDiagnostics, isLeftToInstaller } from "../../workspace/install-check.ts";
import type { Input } from "../../workspace/manifest-files.ts";
import { asJudged, loadNamedCrds, type NamedCrd, withNamedConfig } from "../../workspace/named-crds.ts";
import type { OldObjects } from "../../workspace/old-objects.ts";
import type { Project } from "../../workspace/project.ts";
import { textOf } from "../../workspace/read.ts";
import { parseSource, type SourceFile } from "../../yaml/source.ts";
import { folderOf } from "./rivals.ts";

/** Another form of a CRD that a cluster may get, and that a manifest must pass too. */
interface Variant {
  crd: Crd;
  /** Such as "the output out/helm". */
  origin: string;
}

export interface JudgingCrds {
  crds: NamedCrd[];
  variants: Map<Crd, Variant[]>;
  /** For a kind that the inputs define differently in several folders, the first CRD of each. */
  rivals: Map<string, Located<Crd>[]>;
  /** The files of the config's `crds`, as a report names them. */
  configInputs: Set<string>;
  /** The files of `--crds` or of the config's `crds`, which may hold policies too. */
  sources: readonly SourceFile[];
  /** What the config writes for its rules with `enforcedBy: policy`. */
  policy: readonly Located[];
  diagnostics: Diagnostic[];
  unappliedConfig?: string | undefined;
}

function noCrds(): JudgingCrds {
  return {
    crds: [],
    variants: new Map(),
    rivals: new Map(),
    configInputs: new Set(),
    sources: [],
    policy: [],
    diagnostics: [],
  };
}

/** Returns whether it is a new form. */
function addVariant({ variants }: JudgingCrds, main: Crd, variant: Variant): boolean {
  const known = variants.get(main) ?? [];
  const isNew = ![main, ...known.map(({ crd }) => crd)].some(({ spec }) => jsonEquals(spec, variant.crd.spec));
  if (isNew) variants.set(main, [...known, variant]);
  return isNew;
}

async function generatedCrds(project: Project): Promise<JudgingCrds> {
  const { buildCrds } = await import("../../workspace/build.ts");
  const { crds, inputs, outputs, policy, diagnostics } = await buildCrds(project, "validate");
  if (hasErrors(diagnostics)) throw new InputError(...diagnostics);
  const sources = inputs.map(({ source }) => source);
  const loaded = {
    ...noCrds(),
    crds: crds.map((crd) => asJudged(crd, project.config)),
    sources,
    policy,
    configInputs: new Set(sources.map(({ file }) => file)),
  };
  loaded.diagnostics.push(...diagnostics.filter(({ code }) => code === "source-unreachable"));
  for (const { output, installed } of outputs) {
    for (const { crd, generated, changesSchema } of installed) {
      const [main, other] = [generated, crd].map((one) => asJudged(one, project.config).value) as [Crd, Crd];
      if (changesSchema) addVariant(loaded, main, { crd: other, origin: `the output ${output.value}` });
    }
  }
  return loaded;
}

/** Parses only the files that mention a CRD, and leaves their documents with them for the judging. */
function crdsAmong(host: Host, inputs: readonly Input[]): CrdManifest[] {
  // The judging reports a file that cannot be read, and a CRD that cannot be used.
  const errors = new InputErrors();
  return inputs.flatMap((input) => {
    const text = input.skipReason ? undefined : errors.attempt(() => textOf(host, input));
    if (!text?.includes("ResourceDefinition")) return [];
    input.documents ??= errors.attempt(() => parseSource(input.file, text).documents);
    return (input.documents ?? []).flatMap(
      (document) => errors.attempt(() => crdsOf([{ file: input.file, text, documents: [document] }])) ?? [],
    );
  });
}

/** Of the CRDs that one folder has for a kind, any may be the one that is installed. */
function firstWithVariants(loaded: JudgingCrds, crds: readonly Located<Crd>[]): Located<Crd> {
  const [first, ...others] = crds as [Located<Crd>, ...Located<Crd>[]];
  for (const { value, locate } of others) {
    if (!addVariant(loaded, first.value, { crd: value, origin: `the CRD at ${positionOf(locate())}` })) continue;
    const message = `${fullKindOf(value)} has another CRD at ${positionOf(first.locate())}, and a manifest must pass both`;
    const details = { ...locate(), hint: "Choose with --exclude or --crds.", about: [topicOf(value)] };
    loaded.diagnostics.push(warning("unused-crd", message, details));
  }
  return first;
}

/** Those of `--crds`. Without it, the config's as generated, and for other kinds those among the inputs. */
export async function loadJudgingCrds(
  host: Host,
  patterns: readonly string[],
  settings: CheckSettings,
  inputs: readonly Input[],
): Promise<JudgingCrds> {
  if (patterns.length > 0) return { ...noCrds(), ...(await loadNamedCrds(host, patterns, settings)) };
  const { project, silencer } = settings;
  const listsCrds = project !== undefined && project.config.crds.length > 0;
  const loaded = listsCrds ? await generatedCrds(project) : noCrds();
  const written = crdsAmong(host, inputs);
  // The rules of a config that lists no CRD can be meant only for these.
  const { crds: among, ...ofConfig } =
    listsCrds || written.length === 0
      ? { crds: written.flatMap(installedCrds) }
      : await withNamedConfig(written, settings);
  const generated = new Set(loaded.crds.map(({ value }) => fullKindOf(value)));
  const found: Located<Crd>[] = [];
  for (const [kind, all] of groupBy(among, ({ value }) => fullKindOf(value))) {
    const [first] = all;
    if (!first || generated.has(kind)) continue;
    found.push(first);
    const ofFolders = [...groupBy(all, folderOf).values()].map((some) => firstWithVariants(loaded, some));
    if (ofFolders.length > 1 && all.some(({ value }) => !jsonEquals(value.spec, first.value.spec)))
      loaded.rivals.set(kind, ofFolders);
  }
  const crds = [...loaded.crds, ...found];
  const clashes = found.length > 0 ? clashErrors(crds, silencer) : [];
  return { ...loaded, ...ofConfig, crds, diagnostics: [...silencer.heard(loaded.diagnostics, []), ...clashes] };
}

/** A verdict means little under a CRD that would not install. One that is a manifest too has had its say in `said`. */
export function checkUsedCrds(
  crds: readonly NamedCrd[],
  { kubernetes, silencer }: CheckSettings,
  said: readonly Diagnostic[],
  olds: OldObjects,
): Diagnostic[] {
  const found = [
    ...definitionsOf(crds).flatMap((crd) => {
      const { old } = olds.pair(crd);
      return installDiagnostics(crd, kubernetes, silencer, { old }).filter((one) => old || !isLeftToInstaller(one));
    }),
    ...new Set(crds.flatMap(({ kubectlError }) => kubectlError ?? [])),
  ];
  if (found.length === 0) return found;
  const keyOf = (one: Diagnostic): string => `${positionOf(one)} ${one.message}`;
  const keys = new Set(said.map(keyOf));
  return found.filter((one) => !keys.has(keyOf(one)));
}
