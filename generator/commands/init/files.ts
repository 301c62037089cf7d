import { error, InputError } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt } from "../../common/json.ts";
import { crdNamesIn } from "../../emit/crd-names.ts";
import { type CrdManifest, crdManifestsOf, crdsOf, noCrdsIn } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { isInside, STDIN } from "../../workspace/paths.ts";
import { findNamedFiles, textOf } from "../../workspace/read.ts";
import { parseSource, type SourceFile } from "../../yaml/source.ts";

export interface GivenFile {
  path: string;
  crds: CrdManifest[];
}

export interface GivenTemplate {
  path: string;
  text: string;
}

export function commonFolder(host: Host, paths: readonly string[]): string {
  let folder = host.path.dirname(paths[0] ?? host.path.resolve("."));
  while (!paths.every((path) => isInside(host, folder, path)) && host.path.dirname(folder) !== folder)
    folder = host.path.dirname(folder);
  return folder;
}

/** The folder named `templates` that holds a file, unless the working folder lies in it too. */
export function templatesFolderOf(host: Host, file: string): string | undefined {
  const { dirname, basename } = host.path;
  for (let at = dirname(file); dirname(at) !== at && !isInside(host, at, "."); at = dirname(at)) {
    if (basename(at) === "templates") return at;
  }
  return undefined;
}

function namesIn(sources: readonly SourceFile[]): (string | undefined)[] {
  return crdManifestsOf(sources).map(({ value }) => stringAt(value, ["metadata", "name"]));
}

/** The CRD files and the Helm templates of CRDs that some arguments name, less the files of `bases`. */
export async function readGiven(
  host: Host,
  patterns: readonly string[],
  bases: readonly GivenFile[] = [],
): Promise<{ files: GivenFile[]; templates: GivenTemplate[] }> {
  if (patterns.includes(STDIN))
    throw new InputError(error("usage", "a config names files, so init cannot read standard input"));
  const errors = new InputErrors();
  const given = (await findNamedFiles(host, patterns))
    .filter(({ path }) => !bases.some((base) => base.path === path))
    .map((named) => {
      const { path, file } = named;
      const text = errors.attempt(() => textOf(host, named)) ?? "";
      const isInChart = templatesFolderOf(host, path) !== undefined;
      const mayBeTemplate = isInChart
        ? text.includes("{{")
        : /^\s*\{\{-?\s*(?:if|with)\b/m.test(text) && crdNamesIn(text);
      const source = (mayBeTemplate ? new InputErrors() : errors).attempt(() => parseSource(file, text));
      return { path, text, isInChart, source };
    });
  errors.throwIfAny();
  // A template may be YAML as well. It is then told by a plain CRD of the same name.
  const plain = new Set(namesIn(given.flatMap(({ isInChart, source }) => (isInChart ? [] : (source ?? [])))));
  const inBases = new Set<string | undefined>(
    bases.flatMap(({ crds }) => crds.map(({ value }) => value.metadata.name)),
  );
  const sources = given.flatMap(({ path, text, isInChart, source }) => {
    const hasTwin = (name: string | undefined): boolean =>
      plain.has(name) || (inBases.has(name) && text.includes("{{"));
    return !source || (isInChart && namesIn([source]).some(hasTwin)) ? [] : { path, source };
  });
  const crds = crdsOf(sources.map(({ source }) => source));
  const templates = given.filter(
    ({ path, text }) =>
      !sources.some((one) => one.path === path) && /^kind: +["']?(?:Custom|Composite)ResourceDefinition/m.test(text),
  );
  if (patterns.length > 0 && crds.length === 0 && (templates.length === 0 || bases.length === 0)) {
    const hint =
      templates.length > 0 ? "Name the plain CRDs too, from which these Helm templates are made." : undefined;
    throw new InputError({ ...noCrdsIn(patterns), hint });
  }
  const files = sources.map(({ path, source }) => ({
    path,
    crds: crds.filter(({ document }) => source.documents.includes(document)),
  }));
  return { files: files.filter((file) => file.crds.length > 0), templates };
}
