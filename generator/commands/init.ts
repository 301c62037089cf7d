import { type Diagnostic, error, InputError, warning } from "../common/diagnostic.ts";
import type { Json } from "../common/json.ts";
import type { ConfigFile } from "../config/shape.ts";
import { type Adoptee, adopt } from "../inject/adopt/index.ts";
import { printYaml } from "../yaml/print.ts";
import { type CrdManifest, crdsOf, noCrdsIn } from "./crds.ts";
import { findArguments } from "./find.ts";
import type { Host } from "./host.ts";
import { displayName, isInside, portable, STDIN } from "./paths.ts";
import { CONFIG_NAME, findConfig } from "./project.ts";
import { readSources } from "./read.ts";
import { writeChanges } from "./write.ts";

export interface InitOptions {
  base?: readonly string[] | undefined;
  config?: string | undefined;
}

interface CrdFile {
  path: string;
  crds: CrdManifest[];
}

async function loadCrdFiles(
  host: Host,
  patterns: readonly string[],
  except: readonly CrdFile[] = [],
): Promise<CrdFile[]> {
  if (patterns.includes(STDIN))
    throw new InputError(error("usage", "a config names files, so init cannot read standard input"));
  const paths = findArguments(host, patterns).filter((path) => !except.some((file) => file.path === path));
  const sources = await readSources(host, paths);
  const crds = crdsOf(sources);
  if (patterns.length > 0 && crds.length === 0) throw new InputError(noCrdsIn(patterns));
  return paths
    .map((path, index) => ({ path, crds: crds.filter(({ document }) => sources[index]?.documents.includes(document)) }))
    .filter((file) => file.crds.length > 0);
}

function commonFolder(host: Host, paths: readonly string[]): string {
  let folder = host.path.dirname(paths[0] ?? host.path.resolve("."));
  while (!paths.every((path) => isInside(host, folder, path)) && host.path.dirname(folder) !== folder)
    folder = host.path.dirname(folder);
  return folder;
}

/** The arguments themselves where they name just these files, so that a CRD added to a folder later is read too. */
function namesFor(host: Host, files: readonly CrdFile[], patterns: readonly string[], root: string): string[] {
  const isWhole = findArguments(host, patterns).length === files.length;
  return (isWhole ? patterns.map((pattern) => host.path.resolve(pattern)) : files.map(({ path }) => path)).map(
    (path) => portable(host, host.path.relative(root, path)) || ".",
  );
}

function counterpartIn(
  files: readonly CrdFile[],
  { value }: CrdManifest,
): { path: string; crd: CrdManifest } | undefined {
  return files
    .flatMap(({ path, crds }) => crds.map((crd) => ({ path, crd })))
    .find(({ crd }) => crd.value.metadata.name === value.metadata.name);
}

function locationWarnings(
  host: Host,
  patched: readonly CrdFile[],
  bases: readonly CrdFile[],
  output: string,
  root: string,
): Diagnostic[] {
  const moved = patched.flatMap(({ path, crds }) =>
    crds.flatMap((crd) => {
      const base = counterpartIn(bases, crd);
      const destination = base && host.path.resolve(output, host.path.basename(base.path));
      if (!destination || destination === path) return [];
      const message = `\`generate\` will write this CRD to ${displayName(host, destination)}, after its base`;
      return warning("moved-crd", message, { ...crd.locate(), hint: "Remove this copy afterwards." });
    }),
  );
  if (bases.every(({ path }) => isInside(host, root, path))) return moved;
  const hint = 'If it is in Go\'s module cache, write it as "${NAME}/pkg/apis/crds" and set NAME from `go list -m`.';
  return [
    ...moved,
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
  if (host.disk.entryAt(path)) {
    const hint = "Move it away, or name another file with --config.";
    throw new InputError(error("config-exists", `${file} exists already, and init overwrites nothing`, { file, hint }));
  }
  const allBases = await loadCrdFiles(host, options.base ?? []);
  const patched = await loadCrdFiles(host, patterns, allBases);
  const bases = allBases.filter(({ crds }) => crds.some((crd) => counterpartIn(patched, crd)));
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
  const crds = [...namesFor(host, bases, options.base ?? [], root), ...namesFor(host, own, patterns, root)];
  const adoptees = patched.flatMap((one) =>
    one.crds.map((crd): Adoptee => ({ patched: crd, base: counterpartIn(bases, crd)?.crd })),
  );
  const { written, diagnostics } = adopt(adoptees, {
    crds: crds.length === 1 ? crds[0] : crds,
    output: { crds: portable(host, host.path.relative(root, output)) || "." },
  });
  const text = Object.entries(written).map(([key, section]) => printYaml({ [key]: section as Json }));
  writeChanges(host, [{ path, before: undefined, after: text.join("\n") }], root);
  return { file, written, diagnostics: [...diagnostics, ...locationWarnings(host, patched, bases, output, root)] };
}
