import { rulesReading } from "../analysis/visibility.ts";
import { jsonEquals } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import { documentPathOf } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { breaking, changeOf, compatible, foundBy, runChecks, unknown } from "./effects.ts";
import { VERSION_CHECKS } from "./outline/version.ts";
import { compareNodes, type NodeChange } from "./schema/index.ts";
import type { Comparison, PartChange, Sides } from "./types.ts";
import { keywordsAboveSee } from "./witness/side-effects.ts";
import { Trial } from "./witness/trial.ts";

const API_VERSION = [{ kind: "property", name: "apiVersion" }] as const;

/** What decides the changes in a version's schema, apart from its name. */
function essenceOf(crds: Sides<CrdModel>, name: string): unknown[] {
  return [crds.old, crds.next].map((crd) => {
    const { schema, subresources } = crd.version(name)?.written ?? {};
    return [schema ?? null, subresources ?? null];
  });
}

/** Whether a rule or keyword can tell in which version an object was sent. */
function seesVersion(root: Structural): boolean {
  const keywords = Object.keys(root.properties.get("apiVersion")?.schema ?? {});
  const isPlain = keywords.every((keyword) => keyword === "type" || keyword === "description");
  return !isPlain || rulesReading(root, API_VERSION).length > 0 || keywordsAboveSee(root, API_VERSION);
}

function inVersion(change: NodeChange, apiVersion: string): NodeChange {
  if (!change.evidence) return change;
  const { witness, old } = change.evidence;
  const renamed = { witness: { ...witness, apiVersion }, ...(old && { old: { ...old, apiVersion } }) };
  return { ...change, evidence: { ...change.evidence, ...renamed } };
}

/** Many CRDs serve one schema in several versions, so `compared` keeps what was found for each. */
function schemaChanges(
  crds: Sides<CrdModel>,
  { old, next }: Sides<VersionModel>,
  trial: Trial,
  compared: Map<string, NodeChange[]>,
): Comparison["changes"] {
  const { index } = next;
  const roots = { old: old.root, next: next.root };
  if (jsonEquals(roots.old.schema, roots.next.schema)) return [];
  const stores = [...new Set([...crds.old.storedVersions, ...crds.next.storedVersions])];
  if (!old.isServed || !next.isServed) {
    const message = "the schema changed in a version that is not served on both sides";
    // Without a webhook, the check of stored data tells what that does.
    const isOpen = stores.includes(next.name) && crds.next.hasConversionWebhook;
    return [
      changeOf(foundBy("version", (isOpen ? unknown : compatible)(message)), next.name, documentPathOf(index, [])),
    ];
  }
  const isAlike = (name: string): boolean => jsonEquals(essenceOf(crds, name), essenceOf(crds, next.name));
  const otherStores = stores
    .filter((name) => !isAlike(name))
    .flatMap((name) => crds.old.version(name) ?? crds.next.version(name) ?? [])
    .map(({ root }) => root);
  const twin = [roots.old, roots.next].some(seesVersion) ? undefined : [...compared].find(([name]) => isAlike(name));
  const changes =
    twin?.[1].map((change) => inVersion(change, old.apiVersion)) ??
    compareNodes({ ...roots, path: [], roots, otherStores, options: trial.options, trial });
  compared.set(next.name, changes);
  return changes.map((part) => changeOf(part, next.name, documentPathOf(index, part.path), part.path));
}

/** Nothing for one that is only stored: the server's refusal of the upgrade tells of that. */
function removal({ crd: old, name, isServed }: VersionModel): PartChange[] {
  if (isServed) return [breaking("the version was removed")];
  if (old.storedVersions.includes(name)) return [];
  const message = "the version, which was not served, was removed";
  return [
    old.recordedVersions
      ? compatible(`${message}, and nothing is stored in it`)
      : unknown(`${message}; a cluster refuses that while objects may be stored in it`),
  ];
}

export function versionChanges(crds: Sides<CrdModel>, options: VersionOptions): Comparison["changes"] {
  const removed = crds.old.versions
    .filter(({ name }) => !crds.next.version(name))
    .flatMap((version) =>
      removal(version).map((part) => changeOf(foundBy("version", part), version.name, ["spec", "versions"])),
    );
  const compared = new Map<string, NodeChange[]>();
  const kept = crds.next.versions.flatMap((next, index) => {
    const origin = ["spec", "versions", index];
    const old = crds.old.version(next.name);
    if (!old) return [changeOf(foundBy("version", compatible("the version was added", "name")), next.name, origin)];
    if (jsonEquals(old.written, next.written)) return [];
    const trial = new Trial({ old, next }, options);
    const own = runChecks(VERSION_CHECKS, { old, next, trial }, { old: old.written, next: next.written }).map((part) =>
      changeOf(part, next.name, origin),
    );
    return [...own, ...schemaChanges(crds, { old, next }, trial, compared)];
  });
  return [...removed, ...kept];
}
