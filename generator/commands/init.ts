import { type Diagnostic, error, InputError, warning } from "../common/diagnostic.ts";
import type { Json } from "../common/json.ts";
import { counted } from "../common/wording.ts";
import { parseConfig } from "../config/parse.ts";
import { fillPlaceholders, placeholdersOf } from "../config/placeholders.ts";
import type { ConfigFile } from "../config/shape.ts";
import { UnreadableTemplate } from "../emit/read-template.ts";
import { type Adoptee, adopt } from "../inject/adopt/index.ts";
import { printYaml } from "../yaml/print.ts";
import { type Build, buildCrds } from "./build.ts";
import { crdFiles } from "./crd-files.ts";
import type { CrdManifest } from "./crds.ts";
import { findArguments } from "./find.ts";
import type { Host } from "./host.ts";
import { commonFolder, type GivenFile, type GivenTemplate, readGiven } from "./init-files.ts";
import { type ChartCrd, generalise, helmOutputFor, isSameTemplate, type KnownCrd, readChartCrds } from "./init-helm.ts";
import { displayName, isInside, portable, stemOf } from "./paths.ts";
import { CONFIG_NAME, findConfig, type Project, resolvePath } from "./project.ts";
import { writeChanges } from "./write.ts";

export interface InitOptions {
  base?: readonly string[] | undefined;
  config?: string | undefined;
}

type Home = Pick<Project, "host" | "file" | "root">;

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

function printConfig(written: ConfigFile): string {
  return Object.entries(written)
    .map(([key, section]) => printYaml({ [key]: section as Json }))
    .join("\n");
}

/** Runs a config as `generate` would, short of writing. Returns what `use` makes of it, or the first objection. */
async function trial<T>(
  home: Home,
  written: ConfigFile,
  use: (project: Project, build: Build) => T,
): Promise<T | Diagnostic> {
  try {
    const project = { ...home, ...parseConfig(home.file, printConfig(written)) };
    return use(project, await buildCrds(project));
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    return thrown.diagnostics[0] as Diagnostic;
  }
}

function objection({ message, file, line, column, sourceLine, field }: Diagnostic, more = 0): Diagnostic {
  const text = `\`generate\` will object: ${message}${more > 0 ? ` (and ${counted(more, "more error")})` : ""}`;
  return warning("not-expressed", text, { file, line, column, sourceLine, field });
}

/** Adds to the config the `output.helm` for those templates that it then gives back. Each other one is a warning. */
async function adoptTemplates(
  home: Home,
  written: ConfigFile,
  templates: readonly GivenTemplate[],
  known: readonly KnownCrd[],
): Promise<Diagnostic[]> {
  const { host, root } = home;
  const reasons = new Map<string, string>();
  const read = templates.flatMap(({ path, text }) => {
    try {
      return readChartCrds(path, text, known);
    } catch (thrown) {
      if (!(thrown instanceof UnreadableTemplate)) throw thrown;
      reasons.set(path, thrown.message);
      return [];
    }
  });
  const all = known.map(({ crd }) => crd);
  const faultsIn = (project: Project, build: Build, crds: readonly ChartCrd[]): Map<string, string> => {
    const files = build.outputs.flatMap((built) =>
      (built.output.helm ? crdFiles(project, built, build.inputs) : []).map(({ path, text }) => ({
        text,
        path: host.path.join(resolvePath(project, built.output), path),
      })),
    );
    // What is wrong in the plain CRDs is said of them.
    const refusal = build.diagnostics.find(
      ({ severity, field, file }) => severity === "error" && file === home.file && field,
    );
    return new Map(
      crds.flatMap(({ path }) => {
        const [ours, second] = files.filter((file) => file.path === path);
        const isSame =
          ours &&
          !second &&
          isSameTemplate(
            ours.text,
            crds.filter((one) => one.path === path),
          );
        return isSame && !refusal
          ? []
          : [[path, refusal?.message ?? "what the config would write says something else"]];
      }),
    );
  };
  for (let crds = read; crds.length > 0; crds = read.filter(({ path }) => !reasons.has(path))) {
    const output = { ...written.output, helm: helmOutputFor(host, crds, all, root) };
    const faults = await trial(home, { ...written, output }, (project, build) => faultsIn(project, build, crds));
    if (faults instanceof Map && faults.size === 0) {
      written.output = output;
      break;
    }
    for (const [path, reason] of faults instanceof Map
      ? faults
      : crds.map(({ path }) => [path, faults.message] as const))
      reasons.set(path, reason);
  }
  return [...reasons].map(([path, reason]) =>
    warning("not-expressed", `the config does not write this template: ${reason}`, {
      file: displayName(host, path),
      line: 1,
      hint: "Add it to output.helm by hand, or keep the script that writes it.",
    }),
  );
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
  const allBases = readGiven(host, options.base ?? []).files;
  const { files: patched, templates } = readGiven(host, patterns, allBases);
  // With templates alone, the bases are all that there is to make them from.
  const bases = allBases.filter(({ crds }) => patched.length === 0 || crds.some((crd) => counterpartIn(patched, crd)));
  if (allBases.length > 0 && bases.length === 0) {
    throw new InputError(error("no-base", "--base has no CRD of the same name as one of the patched CRDs"));
  }
  const own = patched.filter(({ crds }) => !crds.some((crd) => counterpartIn(bases, crd)));
  const folder = commonFolder(
    host,
    patched.map((one) => one.path),
  );
  // A base that lay in the output folder would be patched in place.
  const output = bases.some((base) => isInside(host, folder, base.path)) ? host.path.resolve(root, "out/crds") : folder;
  const names = [...namesFor(home, bases, options.base ?? []), ...namesFor(home, own, patterns)];
  const adoptees = patched.flatMap((one) =>
    one.crds.map((crd): Adoptee => ({ patched: crd, base: counterpartIn(bases, crd)?.crd })),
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
      input.crds.map(({ generated }) => ({ crd: generated, input: input.path })),
    );
    diagnostics.push(...(first ? [objection(first, more.length)] : []), ...check(build.crds));
    diagnostics.push(...(await adoptTemplates(home, written, templates, known)));
  } else diagnostics.push(objection(build));
  writeChanges(host, [{ path, before: undefined, after: printConfig(written) }], root);
  return {
    file,
    written,
    diagnostics: [...diagnostics, ...movedWarnings(home, patched, bases, output), ...outsideWarnings(home, bases)],
  };
}
