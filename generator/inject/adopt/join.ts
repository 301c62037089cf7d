import { groupBy } from "../../common/group.ts";
import { stringifyJson } from "../../common/json.ts";
import type { WrittenPatch } from "../../config/patches.ts";
import { groupKindOf, selects } from "../../config/selection.ts";
import type { Crd } from "../../crd/types.ts";

/** An entry of the config that one CRD needs, perhaps in one version alone. */
export interface Wanted<T> {
  crd: Crd;
  version?: string | undefined;
  entry: T;
}

interface Filter {
  groups?: string[];
  kinds?: string[];
}

function unique(names: readonly string[]): string[] {
  return [...new Set(names)];
}

/** The shortest filters that between them select just some CRDs. A kind that is in two groups never stands alone. */
export function filtersFor(chosen: readonly Crd[], all: readonly Crd[]): Filter[] {
  const count = (filter: Filter): number => all.filter((crd) => selects(filter, groupKindOf(crd))).length;
  const groups = unique(chosen.map(({ spec }) => spec.group));
  const kinds = unique(chosen.map(({ spec }) => spec.names.kind));
  const candidates = [
    {},
    ...(chosen.length > 1 ? [{ groups }] : []),
    ...(count({ kinds }) === kinds.length ? [{ kinds }] : []),
    { groups, kinds },
  ];
  const exact = candidates.find((filter) => count(filter) === chosen.length);
  return exact
    ? [exact]
    : [...groupBy(chosen, ({ spec }) => spec.group).values()].flatMap((some) => filtersFor(some, all));
}

/** Writes an entry once for all the CRDs and versions that want it. */
export function joinEntries<T extends object>(wanted: readonly Wanted<T>[], all: readonly Crd[]): (T & Filter)[] {
  return [...groupBy(wanted, ({ entry }) => stringifyJson(entry)).values()].flatMap((same) => {
    const needs = [...groupBy(same, ({ crd }) => crd.metadata.name).values()].map((ofCrd) => {
      const { crd } = ofCrd[0] as Wanted<T>;
      const versions = unique(ofCrd.flatMap(({ version }) => version ?? []));
      return { crd, versions: versions.length < crd.spec.versions.length ? versions : [] };
    });
    return [...groupBy(needs, ({ versions }) => versions.join()).values()].flatMap((alike) => {
      const versions = alike[0]?.versions ?? [];
      const filters = filtersFor(
        alike.map(({ crd }) => crd),
        all,
      );
      return filters.map((filter) => ({
        ...filter,
        ...(versions.length > 0 && { versions }),
        ...(same[0]?.entry as T),
      }));
    });
  });
}

/** Joins patches of one key each: first across CRDs, then those for the same node of the same CRDs. */
export function joinPatches(wanted: readonly Wanted<WrittenPatch>[], all: readonly Crd[]): WrittenPatch[] {
  const addressOf = ({ set, append, remove, ...address }: WrittenPatch): string =>
    stringifyJson([address, remove === true]);
  return [...groupBy(joinEntries(wanted, all), addressOf).values()].map((same) => {
    const { set: _set, append: _append, remove, ...address } = same[0] as WrittenPatch;
    if (remove === true) return { ...address, remove };
    const actions = {
      remove: same.flatMap((one) => (Array.isArray(one.remove) ? one.remove : [])),
      set: Object.fromEntries(same.flatMap((one) => Object.entries(one.set ?? {}))),
      append: Object.fromEntries(same.flatMap((one) => Object.entries(one.append ?? {}))),
    };
    return {
      ...address,
      ...Object.fromEntries(Object.entries(actions).filter(([, action]) => Object.keys(action).length > 0)),
    };
  });
}
