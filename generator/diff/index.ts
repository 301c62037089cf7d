import { groupBy } from "../common/group.ts";
import { compareText, jsonEquals } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { challenged } from "./challenge.ts";
import { breaking, changeOf, compatible, foundBy } from "./effects.ts";
import { outlineChanges } from "./outline/crd.ts";
import { Upgrade } from "./site.ts";
import { compareStorage } from "./stored-data.ts";
import type { Caveat, Change, Comparison } from "./types.ts";
import { nameClashes, withUpgrade } from "./upgrade.ts";
import { versionChanges } from "./versions.ts";

/** What the CRDs of one run share to put their compatible changes to the test, which keeps a large run quick. */
const CHALLENGE_REQUESTS = 150;

export function crdName({ metadata, spec }: Crd): string {
  return typeof metadata.name === "string" && metadata.name ? metadata.name : `${spec.names.kind}.${spec.group}`;
}

function compareCrd(
  old: Crd | undefined,
  next: Crd | undefined,
  options: VersionOptions,
  requests: number,
): Comparison {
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
  const upgrade = new Upgrade(renamed, kubernetesOf(options));
  const storage = compareStorage(upgrade);
  const judged = [...outlineChanges(crds), ...versionChanges(upgrade), ...storage.changes];
  return { changes: challenged(upgrade, judged, requests), caveats: storage.caveats };
}

/** What going from one set of CRDs to another does to their users. CRDs are matched by name. */
export function compareCrds(
  old: readonly Crd[],
  next: readonly Crd[],
  given: VersionOptions = {},
): { changes: Change[]; caveats: (Caveat & { crd: string })[] } {
  const options = { kubernetes: kubernetesOf(given) };
  const [before, after] = [old, next].map((crds) => new Map(crds.map((crd) => [crdName(crd), crd])));
  const clashes = groupBy(nameClashes({ old, next }), ({ crd }) => crdName(crd));
  const names = [...new Set([...old, ...next].map(crdName))].sort(compareText);
  const requests = CHALLENGE_REQUESTS / names.filter((name) => before?.has(name) && after?.has(name)).length;
  const found = names.map((crd) => {
    reportProgress(`Comparing ${crd}`);
    const [from, to] = [before?.get(crd), after?.get(crd)];
    const own = jsonEquals(from, to) ? { changes: [], caveats: [] } : compareCrd(from, to, options, requests);
    const { changes, caveats } = to && !jsonEquals(from, to) ? withUpgrade(own, from, to, options) : own;
    return {
      changes: [...(clashes.get(crd) ?? []).map(({ change }) => change), ...changes].map((one) => ({ crd, ...one })),
      caveats: caveats.map((caveat) => ({ crd, ...caveat })),
    };
  });
  return { changes: found.flatMap(({ changes }) => changes), caveats: found.flatMap(({ caveats }) => caveats) };
}
