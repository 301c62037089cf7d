import { groupBy } from "../common/group.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath, parseSchemaPath, type SchemaPath } from "../crd/path.ts";
import { nodesOn } from "../crd/walk.ts";
import type { Upgrade } from "./site.ts";
import type { Comparison } from "./types.ts";
import { mayStemFrom, searchAround } from "./witness/histories.ts";
import type { Fault } from "./witness/replay.ts";

type CrdChange = Comparison["changes"][number];

/** The checks of what the server does not act on. */
const INERT = ["description", "presentation", "deprecated", "metadata", "names"];

/** The changes at one node of a version that clients use. */
interface Place {
  old: VersionModel;
  path: SchemaPath;
  changes: CrdChange[];
}

function placesIn(old: VersionModel, proved: readonly CrdChange[]): Place[] {
  // A change to the whole CRD, or to a version that clients do not use, can only show through one that they do.
  const own = proved.filter(({ version }) => version === old.name || !old.crd.version(version)?.isServed);
  const nodeOf = (change: CrdChange): SchemaPath => {
    const path = parseSchemaPath(change.path);
    return path.slice(0, nodesOn(old.root, path).length - 1);
  };
  const places = Array.from(groupBy(own, (change) => formatPath(nodeOf(change))).values(), (changes) => ({
    old,
    path: nodeOf(changes[0] as CrdChange),
    changes,
  }));
  // A type that is embedded many times changes alike in each place, and one search does for all.
  const alike = groupBy(places, ({ changes }) => [...new Set(changes.map(({ message }) => message))].join());
  return Array.from(alike.values(), ([first]) => first as Place);
}

/**
 * Puts the changes that were proved compatible to a search on the cluster, so that a false premise does not pass. They
 * share some requests. A fault is laid to one of them only if no change that is breaking or unknown can explain it.
 */
export function challenged(crds: Upgrade, changes: readonly CrdChange[], requests: number): CrdChange[] {
  const doubted = changes.filter(({ effect }) => effect !== "compatible").map(({ path }) => parseSchemaPath(path));
  const proved = changes.filter(({ effect, check }) => effect === "compatible" && !INERT.includes(check));
  const places = crds.old.served
    .filter(({ name }) => crds.next.version(name)?.isServed)
    .filter(({ name }, index, all) => !all.slice(0, index).some((earlier) => crds.areTwins(earlier.name, name)))
    .flatMap((old) => placesIn(old, proved));
  // Any new default changes who owns what: to write a value that it has put there is no longer to take it.
  const dropsFields = !proved.some(({ message }) => /\bdefault\b/.test(message));
  const refuted = new Map<CrdChange, CrdChange>();
  for (const { old, path, changes: here } of places) {
    const { trial } = crds.rootsOf(old, crds.next.version(old.name));
    const isUnexplained = (fault: Fault): boolean =>
      fault.kind !== "note" && !doubted.some((other) => other.length === 0 || mayStemFrom(trial, other, fault));
    const evidence = searchAround(trial, path, {
      requests: requests / places.length,
      isBlamed: isUnexplained,
      dropsFields,
    });
    if (!evidence) continue;
    const blamed = here.find(({ path: own }) => own === formatPath(path)) ?? (here[0] as CrdChange);
    const { loosened: _, ...change } = blamed;
    const message = change.message.replace(/, (and|which) refuses nothing that was accepted$/, "");
    refuted.set(blamed, {
      ...change,
      effect: "breaking",
      message: `${message}, and a history breaks there`,
      ...evidence,
    });
    doubted.push(path);
  }
  return changes.map((change) => refuted.get(change) ?? change);
}
