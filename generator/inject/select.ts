import { type Diagnostic, InputError, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { isInPolicyMetadata, METADATA_HINT } from "../config/enforcement.ts";
import { topicOf } from "../config/ignore.ts";
import { editsOf } from "../config/output.ts";
import { configError, type Entry } from "../config/reader.ts";
import {
  type CrdFilter,
  type GroupKind,
  groupKindOf,
  type Selection,
  selects,
  type WrittenFilter,
} from "../config/selection.ts";
import type { Config } from "../config/types.ts";
import { documentPathOf, formatJsonPath, formatPath, type PathPattern, type PathStep } from "../crd/path.ts";
import { fixedStart } from "../crd/patterns.ts";
import { installedCrds } from "../crossplane/derive.ts";
import type { Draft } from "./draft.ts";
import type { PathScope } from "./places.ts";

type Path = readonly PathStep[];

const MOST_KINDS_NAMED = 4;

export interface Match {
  draft: Draft;
  path: Entry<Path>;
  /** The place in the CRD document. */
  place: JsonPath;
}

function noInputHint(config: Config): string | undefined {
  return config.crds.length === 0 ? 'Name the CRD files under "crds".' : undefined;
}

export function unknownKind(
  config: Config,
  at: JsonPath,
  kind: string,
  known: readonly string[],
  groups?: readonly string[],
): Diagnostic {
  const message = `no CRD${groups ? ` in ${groups.join(" or ")}` : ""} has the kind "${kind}"${didYouMean(kind, known)}`;
  return configError(config, "unknown-kind", at, message, noInputHint(config));
}

function unknownPath(
  config: Config,
  scope: PathScope,
  drafts: readonly Draft[],
  { value: path, at }: Entry<Path>,
  versions?: readonly string[],
): Diagnostic {
  const kinds = [...new Set(drafts.map(({ kind }) => kind))];
  const subject = kinds.length > 0 && kinds.length <= MOST_KINDS_NAMED ? kinds.join(" or ") : "any selected CRD";
  const alternatives = new Set(drafts.flatMap((draft) => scope.alternatives(draft.value, path, versions)));
  const text = formatPath(path);
  // The part of the path that is there is no correction of it.
  for (const index of path.keys()) alternatives.delete(formatPath(path.slice(0, index + 1)));
  const message = `no ${versions ? "listed " : ""}version of ${subject} has ${text}${didYouMean(text, alternatives)}`;
  const isCrossplanes = drafts.flatMap(installedCrds).some(({ value }) => scope.find(value, path, versions).length > 0);
  const hint = isCrossplanes ? "Crossplane adds it to the CRD, so the XRD has no place for this." : noInputHint(config);
  const isOfRule = (at[0] === "rules" || at[0] === "targets") && !alternatives.has("metadata.annotations{}");
  return configError(
    config,
    "unknown-path",
    at,
    message,
    isOfRule && (isInPolicyMetadata(path) || text === "metadata") ? METADATA_HINT : hint,
  );
}

export function selected(drafts: readonly Draft[], filter: CrdFilter): Draft[] {
  return drafts.filter((draft) => selects(filter, groupKindOf(draft.input.value)));
}

/** Each listed group must have a CRD, each kind must be in one of those groups, and each group must have such a kind. */
export function filterErrors(config: Config, all: readonly Draft[], filter: WrittenFilter): Diagnostic[] {
  const unknownGroups = (drafts: readonly Draft[], subject: string): Diagnostic[] => {
    const known = drafts.map(({ input }) => input.value.spec.group);
    return (filter.groups ?? []).flatMap((group, index) => {
      if (known.includes(group)) return [];
      const message = `no ${subject} is in the group "${group}"${didYouMean(group, known)}`;
      return configError(config, "unknown-group", [...filter.at, "groups", index], message);
    });
  };
  const strange = unknownGroups(all, "CRD");
  if (strange.length > 0) return strange;
  const known = selected(all, { groups: filter.groups }).flatMap(({ kind, input }) =>
    [kind].concat(groupKindOf(input.value).claimKind ?? []),
  );
  const errors = (filter.kinds ?? []).flatMap((kind, index) =>
    known.includes(kind)
      ? []
      : unknownKind(config, filter.kindAt ?? [...filter.at, "kinds", index], kind, known, filter.groups),
  );
  return errors.length > 0 ? errors : unknownGroups(selected(all, filter), filter.kinds?.join(" or ") ?? "CRD");
}

/** A kind with no `groups` beside it applies in every group that has it, which is seldom what was meant. */
export function ambiguousKindWarnings(config: Config, crds: readonly GroupKind[]): Diagnostic[] {
  const targets = config.targets.flatMap(({ at, ...target }) => (at ? { ...target, at } : []));
  const filters: WrittenFilter[] = [...config.patches, ...config.rules, ...targets, ...config.ignore];
  const namesakes = groupBy(crds, ({ kind }) => kind);
  const ambiguous = (filter: WrittenFilter, within: CrdFilter = {}): Diagnostic[] =>
    (filter.groups ? [] : (filter.kinds ?? [])).flatMap((kind, index) => {
      const groups = (namesakes.get(kind) ?? []).filter((crd) => selects(within, crd)).map(({ group }) => group);
      if (groups.length < 2) return [];
      const at = filter.kindAt ?? [...filter.at, "kinds", index];
      return warning("ambiguous-kind", `the kind ${kind} is in ${groups.join(" and ")}, and this applies to each`, {
        ...config.locate(at),
        field: formatJsonPath(at),
        hint: 'Add "groups" to say which are meant.',
        about: groups.map((group) => ({ group, kind, path: [] })),
      });
    });
  return [
    ...filters.flatMap((filter) => ambiguous(filter)),
    ...config.output.crds.flatMap((output) =>
      [output, ...editsOf(output)].flatMap((filter) => ambiguous(filter, output)),
    ),
  ];
}

function unknownVersions(config: Config, drafts: readonly Draft[], selection: Selection<Path>): Diagnostic[] {
  const known = drafts.flatMap((draft) => draft.value.spec.versions.map(({ name }) => name));
  return (selection.versions ?? []).flatMap((version, index) => {
    if (known.includes(version)) return [];
    const lack = selection.kinds ? `${selection.kinds.join(" or ")} has no` : "no CRD has the";
    const message = `${lack} version "${version}"${didYouMean(version, known)}`;
    return configError(config, "unknown-version", [...selection.at, "versions", index], message);
  });
}

/** An error for each listed version that gets nothing in a CRD that the entry reaches, or in any that has the version. */
function passedOverVersions(
  config: Config,
  drafts: readonly Draft[],
  { versions = [], paths, at }: Selection<Path>,
  reaches: (draft: Draft, versions: readonly string[]) => boolean,
): Diagnostic[] {
  return versions.flatMap((version, index) => {
    const holders = drafts.filter(({ value }) => value.spec.versions.some(({ name }) => name === version));
    const lacking = holders.filter((draft) => !reaches(draft, [version]));
    const reached = lacking.filter((draft) => reaches(draft, versions));
    return (reached.length === 0 && lacking.length === holders.length ? lacking : reached).map((draft) => {
      const wanted = paths.map(({ value }) => formatPath(value)).join(" or ");
      const message = `${draft.kind} ${version} has no ${wanted}, so it gets nothing from this entry`;
      const about = paths.map(({ value }) =>
        topicOf(draft.input.value, documentPathOf(0, fixedStart(value as PathPattern))),
      );
      return { ...configError(config, "version-passed-over", [...at, "versions", index], message), about };
    });
  });
}

/** Throws an `InputError` unless the run can go on, with only errors that `ignore` may silence. */
export function throwIfFatal(errors: readonly Diagnostic[]): void {
  if (errors.some(({ about }) => !about)) throw new InputError(...errors.filter(({ about }) => !about));
}

/**
 * The places that a rule or patch is for. Each path must be in some selected CRD, and each listed kind, group and
 * version must have some path, or be excused by `mayLack`.
 */
export function select(
  config: Config,
  all: readonly Draft[],
  selection: Selection<Path>,
  scope: PathScope,
  mayLack: (draft: Draft, path: Path) => boolean = () => false,
): { matches: Match[]; errors: Diagnostic[] } {
  const drafts = selected(all, selection);
  const misnamed = filterErrors(config, all, selection);
  if (misnamed.length === 0) misnamed.push(...unknownVersions(config, drafts, selection));
  if (misnamed.length > 0) return { matches: [], errors: misnamed };
  const { kinds = [], groups = [], paths, versions } = selection;
  const pairs = drafts
    .flatMap((draft) => paths.map((path) => ({ draft, path, places: scope.find(draft.value, path.value, versions) })))
    .filter(({ draft, path, places }) => places.length > 0 || mayLack(draft, path.value));

  const lostPaths = paths.filter((path) => !pairs.some((pair) => pair.path === path));
  const errors = lostPaths.map((path) => unknownPath(config, scope, drafts, path, versions));
  const reached = new Set(pairs.map(({ draft }) => draft));
  for (const listed of [kinds.map((kind) => ({ kinds: [kind] })), groups.map((group) => ({ groups: [group] }))]) {
    if (errors.length > 0) break;
    const missed = listed.map((one) => selected(drafts, one)).filter((some) => !some.some((one) => reached.has(one)));
    errors.push(...missed.flatMap((some) => paths.map((path) => unknownPath(config, scope, some, path, versions))));
  }
  const reaches = (draft: Draft, listed: readonly string[]): boolean =>
    paths.some(({ value }) => scope.find(draft.value, value, listed).length > 0 || mayLack(draft, value));
  if (errors.length === 0) errors.push(...passedOverVersions(config, drafts, selection, reaches));
  const matches = pairs.flatMap(({ draft, path, places }) => places.map((place) => ({ draft, path, place })));
  return { matches, errors };
}
