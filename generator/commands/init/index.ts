import { type Diagnostic, error, InputError, warning } from "../../common/diagnostic.ts";
import { counted } from "../../common/wording.ts";
import { fillPlaceholders, placeholdersOf } from "../../config/placeholders.ts";
import { ruleIdentity } from "../../config/rule-identity.ts";
import type { ConfigFile } from "../../config/shape.ts";
import { definitionsOf } from "../../crossplane/derive.ts";
import { type Adoptee, adopt } from "../../inject/adopt/index.ts";
import type { CrdManifest } from "../../workspace/crds.ts";
import { findArguments } from "../../workspace/find.ts";
import type { Host } from "../../workspace/host.ts";
import { displayName, isInside, portable, stemOf } from "../../workspace/paths.ts";
import { CONFIG_NAME, findConfig } from "../../workspace/project.ts";
import { isRevision } from "../../workspace/read.ts";
import { writeChanges } from "../../workspace/write.ts";
import { commonFolder, type GivenFile, readGiven } from "./files.ts";
import { generalise } from "./helm.ts";
import { adoptTemplates, asInitWarning, forceWarnings, type Home, printConfig, trial } from "./trial.ts";

export interface InitOptions {
  base?: readonly string[] | undefined;
  config?: string | undefined;
}

function fromRoot({ host, root }: Home, path: string): string {
  return portable(host, host.path.relative(root, path)) || ".";
}

/** An argument itself where it names just such files, so that a CRD added to a folder later is read too. */
function namesFor(home: Home, files: readonly GivenFile[], patterns: readonly string[]): string[] {
  const wanted = new Set(files.map(({ path }) => path));
  const names = patterns.flatMap((pattern) => {
    const found = findArguments(home.host, [pattern]);
    return found.every((path) => wanted.has(path))
      ? home.host.path.resolve(pattern)
      : found.filter((path) => wanted.has(path));
  });
  return [...new Set(names.map((path) => fromRoot(home, path)))];
}

function counterpartIn(
  files: readonly GivenFile[],
  { value }: CrdManifest,
): { path: string; crd: CrdManifest } | undefined {
  return files
    .flatMap(({ path, crds }) => crds.map((crd) => ({ path, crd })))
    .find(({ crd }) => crd.value.metadata.name === value.metadata.name);
}

function movedWarnings(
  home: Home,
  patched: readonly GivenFile[],
  bases: readonly GivenFile[],
  output: string,
): Diagnostic[] {
  const { host } = home;
  const all = patched.flatMap(({ path, crds }) =>
    crds.map((crd) => ({ crd, path, base: counterpartIn(bases, crd)?.path })),
  );
  const destinationOf = (base: string): string => host.path.resolve(output, host.path.basename(base));
  const [first, ...others] = all.filter(({ path, base }) => base && destinationOf(base) !== path);
  if (!first?.base) return [];
  const folder = commonFolder(
    host,
    all.map(({ path }) => path),
  );
  const samples = all.map(({ crd, path, base }) => ({
    text: portable(host, host.path.relative(folder, path)),
    placeholders: placeholdersOf(crd.value, stemOf(host, base ?? path)),
  }));
  const name = generalise(samples);
  const fits =
    all.every(({ base }) => base) &&
    samples.every(({ text, placeholders }) => fillPlaceholders(name, placeholders) === text);
  const entry = `{ dir: ${JSON.stringify(fromRoot(home, folder))}, name: ${JSON.stringify(name)} }`;
  const hint = `Remove the old copies afterwards${fits ? `, or keep their names with output.crds: ${entry}` : "."}`;
  const more = others.length > 0 ? `, and ${counted(others.length, "more CRD")} likewise` : "";
  const message = `\`generate\` will write this CRD to ${displayName(host, destinationOf(first.base))}, after its base${more}`;
  return [warning("moved-crd", message, { ...first.crd.locate(), hint })];
}

function outsideWarnings({ host, root }: Home, bases: readonly GivenFile[]): Diagnostic[] {
  if (bases.every(({ path }) => isInside(host, root, path))) return [];
  const hint = 'If it is in Go\'s module cache, write it as "${NAME}/pkg/apis/crds" and set NAME from `go list -m`.';
  return [
    warning("base-outside", "the base lies outside the project, so its path may differ on other machines", { hint }),
  ];
}

/** Writes a first config, and no other file. */
export async function init(
  host: Host,
  patterns: readonly string[],
  options: InitOptions,
): Promise<{ file: string; written: ConfigFile; diagnostics: Diagnostic[] }> {
  const path = host.path.resolve(options.config ?? findConfig(host) ?? CONFIG_NAME);
  const [file, root] = [displayName(host, path), host.path.dirname(path)];
  const home = { host, file, root };
  if (host.disk.entryAt(path)) {
    const hint = "Move it away, or name another file with --config.";
    throw new InputError(error("config-exists", `${file} exists already, and init overwrites nothing`, { file, hint }));
  }
  if (patterns.some((pattern) => isRevision(host, pattern)))
    throw new InputError(error("usage", "a config names files on the disk, so only --base may be in git"));
  const allBases = (await readGiven(host, options.base ?? [])).files;
  const { files: patched, templates } = await readGiven(host, patterns, allBases);
  // With templates alone, the bases are all that there is to make them from.
  const fitting = allBases.filter(
    ({ crds }) => patched.length === 0 || crds.some((crd) => counterpartIn(patched, crd)),
  );
  if (allBases.length > 0 && fitting.length === 0) {
    throw new InputError(error("no-base", "--base has no CRD of the same name as one of the patched CRDs"));
  }
  // A config cannot read a base in git. That only tells which rules are the user's, and the CRDs are patched in place.
  const bases = fitting.filter((base) => host.disk.stat(base.path));
  if (bases.length + patched.length === 0)
    throw new InputError(error("usage", "templates are made from plain CRDs on the disk, so name those too"));
  const basePatterns = (options.base ?? []).filter((pattern) => !isRevision(host, pattern));
  const own = patched.filter(({ crds }) => !crds.some((crd) => counterpartIn(bases, crd)));
  const folder = commonFolder(
    host,
    patched.map((one) => one.path),
  );
  // A base that lay in the output folder would be patched in place.
  const output = bases.some((base) => isInside(host, folder, base.path)) ? host.path.resolve(root, "out/crds") : folder;
  const names = [...namesFor(home, bases, basePatterns), ...namesFor(home, own, patterns)];
  const adoptees = patched.flatMap((one) =>
    one.crds.map((crd): Adoptee => ({ patched: crd, base: counterpartIn(fitting, crd)?.crd })),
  );
  const { written, diagnostics, check } = adopt(
    adoptees,
    { crds: names.length === 1 ? names[0] : names, output: patched.length > 0 ? { crds: fromRoot(home, output) } : {} },
    [...bases, ...own].flatMap(({ crds }) => crds.map(({ value }) => value)),
  );
  const build = await trial(home, written, (_, built) => built);
  if ("crds" in build) {
    const [first, ...more] = build.diagnostics.filter(({ severity }) => severity === "error");
    const known = build.inputs.flatMap((input) =>
      input.crds.map(({ generated }) => ({
        crd: generated,
        input: input.path,
        rules: new Set(build.injected.flatMap(({ crd, rule }) => (crd === generated ? ruleIdentity(rule) : []))),
      })),
    );
    diagnostics.push(...(first ? [asInitWarning(first, more.length)] : []), ...check(definitionsOf(build.crds)));
    diagnostics.push(...(await adoptTemplates(home, written, templates, known)));
    diagnostics.push(...(await forceWarnings(home, written)));
  } else diagnostics.push(asInitWarning(build));
  writeChanges(host, [{ path, before: undefined, after: printConfig(written) }], root);
  return {
    file,
    written,
    diagnostics: [...diagnostics, ...movedWarnings(home, patched, bases, output), ...outsideWarnings(home, bases)],
  };
}
