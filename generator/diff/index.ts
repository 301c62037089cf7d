import { groupBy } from "../common/group.ts";
import { compareText, jsonEquals } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { breaking, changeOf, compatible, foundBy } from "./effects.ts";
import { outlineChanges } from "./outline/crd.ts";
import { compareStorage } from "./stored-data.ts";
import type { Caveat, Change, Comparison } from "./types.ts";
import { nameClashes, withUpgrade } from "./upgrade.ts";
import { versionChanges } from "./versions.ts";

export function crdName({ metadata, spec }: Crd): string {
  return typeof metadata.name === "string" && metadata.name ? metadata.name : `${spec.names.kind}.${spec.group}`;
}

function compareCrd(old: Crd | undefined, next: Crd | undefined, options: VersionOptions): Comparison {
  if (!old || !next) {
    const part = old ? breaking("the CRD was removed") : compatible("the CRD was added");
    return { changes: [changeOf(foundBy("crd", part), "", ["metadata", "name"])], caveats: [] };
  }
  const crds = { old: new CrdModel(old), next: new CrdModel(next) };
  // Objects of another kind are judged under the new name, so that changes to the schema still show.
  const renamed = {
    old: crds.old,
    next: new CrdModel({ ...next, spec: { ...next.spec, group: old.spec.group, names: old.spec.names } }),
  };
  const storage = compareStorage(renamed, options);
  return {
    changes: [...outlineChanges(crds), ...versionChanges(renamed, options), ...storage.changes],
    caveats: storage.caveats,
  };
}

/** What going from one set of CRDs to another does to their users. CRDs are matched by name. */
export function compareCrds(
  old: readonly Crd[],
  next: readonly Crd[],
  options: VersionOptions = {},
): { changes: Change[]; caveats: (Caveat & { crd: string })[] } {
  const [before, after] = [old, next].map((crds) => new Map(crds.map((crd) => [crdName(crd), crd])));
  const clashes = groupBy(nameClashes({ old, next }), ({ crd }) => crdName(crd));
  const found = [...new Set([...old, ...next].map(crdName))].sort(compareText).map((crd) => {
    reportProgress(`Comparing ${crd}`);
    const [from, to] = [before?.get(crd), after?.get(crd)];
    const own = jsonEquals(from, to) ? { changes: [], caveats: [] } : compareCrd(from, to, options);
    const { changes, caveats } = to && !jsonEquals(from, to) ? withUpgrade(own, from, to, options) : own;
    return {
      changes: [...(clashes.get(crd) ?? []).map(({ change }) => change), ...changes].map((one) => ({ crd, ...one })),
      caveats: caveats.map((caveat) => ({ crd, ...caveat })),
    };
  });
  return { changes: found.flatMap(({ changes }) => changes), caveats: found.flatMap(({ caveats }) => caveats) };
}
