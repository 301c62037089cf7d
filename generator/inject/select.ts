import type { Diagnostic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { configError } from "../config/reader.ts";
import type { Selection } from "../config/selection.ts";
import type { Config, Entry } from "../config/types.ts";
import { formatPath, type PathStep } from "../schema/path.ts";
import type { Draft } from "./draft.ts";
import type { PathScope } from "./places.ts";

type Path = readonly PathStep[];

export interface Match {
  draft: Draft;
  path: Entry<Path>;
  /** The place in the CRD document. */
  place: JsonPath;
}

export function unknownKind(config: Config, at: JsonPath, kind: string, known: readonly string[]): Diagnostic {
  const hint = config.crds.length === 0 ? 'Name the CRD files under "crds".' : undefined;
  return configError(config, "unknown-kind", at, `no CRD has the kind "${kind}"${didYouMean(kind, known)}`, hint);
}

export function unknownPath(
  config: Config,
  scope: PathScope,
  drafts: readonly Draft[],
  { value: path, at }: Entry<Path>,
  versions?: readonly string[],
): Diagnostic {
  const kinds = [...new Set(drafts.map(({ kind }) => kind))].join(" or ");
  const alternatives = new Set(drafts.flatMap((draft) => scope.alternatives(draft.value, path, versions)));
  const text = formatPath(path);
  alternatives.delete(text);
  const message = `no ${versions ? "listed " : ""}version of ${kinds} has ${text}${didYouMean(text, alternatives)}`;
  return configError(config, "unknown-path", at, message);
}

function unknownNames(config: Config, all: readonly Draft[], selection: Selection<Path>): Diagnostic[] {
  const kinds = all.map(({ kind }) => kind);
  const errors = selection.kinds.flatMap((kind, index) =>
    kinds.includes(kind) ? [] : unknownKind(config, [...selection.at, "kinds", index], kind, kinds),
  );
  if (errors.length > 0) return errors;
  const versions = all
    .filter(({ kind }) => selection.kinds.includes(kind))
    .flatMap((draft) => draft.value.spec.versions.map(({ name }) => name));
  return (selection.versions ?? []).flatMap((version, index) => {
    if (versions.includes(version)) return [];
    const message = `${selection.kinds.join(" or ")} has no version "${version}"${didYouMean(version, versions)}`;
    return configError(config, "unknown-version", [...selection.at, "versions", index], message);
  });
}

/**
 * The places that a rule or patch is for. Each path must be in some listed kind, and each kind must have some path,
 * or be excused by `mayLack`.
 */
export function select(
  config: Config,
  all: readonly Draft[],
  selection: Selection<Path>,
  scope: PathScope,
  mayLack: (draft: Draft, path: Path) => boolean = () => false,
): { matches: Match[]; errors: Diagnostic[] } {
  const misnamed = unknownNames(config, all, selection);
  if (misnamed.length > 0) return { matches: [], errors: misnamed };
  const { kinds, paths, versions } = selection;
  const drafts = all.filter(({ kind }) => kinds.includes(kind));
  const pairs = drafts
    .flatMap((draft) => paths.map((path) => ({ draft, path, places: scope.find(draft.value, path.value, versions) })))
    .filter(({ draft, path, places }) => places.length > 0 || mayLack(draft, path.value));

  const lostPaths = paths.filter((path) => !pairs.some((pair) => pair.path === path));
  const errors = lostPaths.map((path) => unknownPath(config, scope, drafts, path, versions));
  for (const kind of lostPaths.length > 0 ? [] : kinds) {
    const ofKind = drafts.filter((draft) => draft.kind === kind);
    if (pairs.some(({ draft }) => draft.kind === kind)) continue;
    errors.push(...paths.map((path) => unknownPath(config, scope, ofKind, path, versions)));
  }
  const matches = pairs.flatMap(({ draft, path, places }) => places.map((place) => ({ draft, path, place })));
  return { matches, errors };
}
