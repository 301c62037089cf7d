import { type JsonObject, jsonEquals } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { documentPathOf } from "../crd/path.ts";
import { breaking, changeOf, compatible, foundBy, runChecks, unknown } from "./effects.ts";
import { VERSION_CHECKS } from "./outline/version.ts";
import { preferenceChange } from "./preferred-version.ts";
import { compareSchemas, type NodeChange } from "./schema/index.ts";
import type { NodePair, Upgrade } from "./site.ts";
import type { Comparison, PartChange } from "./types.ts";
import { withdrawal } from "./witness/histories.ts";

/** What holds of one version holds of its twin, with the two changed over. */
function mirrored(change: NodeChange, [one, other]: readonly string[]): NodeChange {
  if (!change.evidence) return change;
  const { witness, old, history } = change.evidence;
  const mirror = (object: JsonObject): JsonObject => {
    const { apiVersion } = object;
    return { ...object, apiVersion: (apiVersion === one ? other : apiVersion === other ? one : apiVersion) as string };
  };
  const evidence = {
    ...change.evidence,
    ...(witness && { witness: mirror(witness) }),
    ...(old && { old: mirror(old) }),
    ...(history && {
      history: history.map((step) => (step === "upgrade" ? step : { ...step, object: mirror(step.object) })),
    }),
  };
  return { ...change, evidence };
}

/** Many CRDs serve one schema in several versions, so `compared` keeps what was found for each. */
function schemaChanges(
  crds: Upgrade,
  root: NodePair,
  compared: Map<VersionModel, NodeChange[]>,
): Comparison["changes"] {
  const { old, next } = root.versions;
  const { index } = next;
  if (jsonEquals(old.schema, next.schema)) return [];
  if (!old.isServed || !next.isServed) {
    const message = "the schema changed in a version that is not served on both sides";
    // Without a webhook, the check of stored data tells what that does.
    const isStore = [crds.old, crds.next].some(({ storedVersions }) => storedVersions.includes(next.name));
    const isOpen = isStore && crds.next.hasConversionWebhook;
    return [
      changeOf(foundBy("version", (isOpen ? unknown : compatible)(message)), next.name, documentPathOf(index, [])),
    ];
  }

  const twin = [...compared].find(([version]) => crds.areTwins(version.name, old.name));
  const changes =
    twin?.[1].map((change) => mirrored(change, [twin[0].apiVersion, old.apiVersion])) ?? compareSchemas(root);
  compared.set(old, changes);
  return changes.map((part) => changeOf(part, next.name, documentPathOf(index, part.path), part.path));
}

/** Nothing for one that is only stored: the server's refusal of the upgrade tells of that. */
function removal(crds: Upgrade, version: VersionModel): PartChange[] {
  const { crd: old, name, isServed } = version;
  if (isServed) return [{ ...breaking("the version was removed"), evidence: withdrawal(crds.rootsOf(version).trial) }];
  if (old.storedVersions.includes(name)) return [];
  const message = "the version, which was not served, was removed";
  return [
    old.recordedVersions
      ? compatible(`${message}, and nothing is stored in it`)
      : unknown(`${message}; a cluster refuses that while objects may be stored in it`),
  ];
}

export function versionChanges(crds: Upgrade): Comparison["changes"] {
  const removed = crds.old.versions
    .filter(({ name }) => !crds.next.version(name))
    .flatMap((version) =>
      removal(crds, version).map((part) => changeOf(foundBy("version", part), version.name, ["spec", "versions"])),
    );
  const compared = new Map<VersionModel, NodeChange[]>();
  const kept = crds.next.versions.flatMap((next, index) => {
    const origin = ["spec", "versions", index];
    const old = crds.old.version(next.name);
    const arrival = (message: string, key: string): Comparison["changes"] => [
      changeOf(
        foundBy("version", preferenceChange(crds, next, message, key) ?? compatible(message, key)),
        next.name,
        origin,
      ),
    ];
    if (!old) return arrival("the version was added", "name");
    if (jsonEquals(old.written, next.written)) return [];
    const root = crds.rootsOf(old, next);
    const own = runChecks(VERSION_CHECKS, { old, next, root }, { old: old.written, next: next.written });
    return [
      ...(next.isServed && !old.isServed ? arrival("the version is now served", "served") : []),
      ...own.map((part) => changeOf(part, next.name, origin)),
      ...schemaChanges(crds, root, compared),
    ];
  });
  return [...removed, ...kept];
}
