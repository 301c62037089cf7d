import { seesVersion } from "../analysis/visibility.ts";
import { jsonEquals } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import { formatPath, type SchemaPath } from "../crd/path.ts";
import { compareVersions } from "../kube/version-order.ts";
import { suspected } from "./effects.ts";
import { subresourceChanges } from "./outline/subresources.ts";
import { selectableChanges } from "./outline/version.ts";
import { compareSchemas } from "./schema/index.ts";
import type { NodePair, Upgrade } from "./site.ts";
import type { PartChange } from "./types.ts";
import { searchAround } from "./witness/histories.ts";

function preferredIn({ served }: CrdModel): VersionModel | undefined {
  return served.toSorted((a, b) => compareVersions(a.name, b.name))[0];
}

/** What clients meet when they go from one version to another, as if that were a change to the first. */
function differences(root: NodePair): PartChange[] {
  const { old, next } = root.versions;
  const outline = [...selectableChanges(root.versions), ...subresourceChanges(root)];
  if (next.crd.hasConversionWebhook) return outline;
  const inSchema = compareSchemas(root).map((change) => {
    const path: SchemaPath = change.field ? [...change.path, { kind: "property", name: change.field }] : change.path;
    return { ...change, message: `${formatPath(path)}: ${change.message}` };
  });
  const seen = [old, next].some(seesVersion)
    ? [suspected(searchAround(root.trial, []), "its checks can tell the versions apart")]
    : [];
  return [...outline, ...inSchema, ...seen];
}

/**
 * kubectl reads, edits, patches and scales in the highest version that is served. If that is now another one, and may
 * not do all that the old one did, this tells of the gravest difference.
 */
export function preferenceChange(crds: Upgrade, next: VersionModel, news: string, key: string): PartChange | undefined {
  const old = preferredIn(crds.old);
  const continued = old && crds.next.version(old.name);
  if (!old || !continued?.isServed || preferredIn(crds.next) !== next) return undefined;
  const essence = ({ written }: VersionModel): unknown[] => [
    written.schema,
    written.subresources,
    written.selectableFields,
  ];
  // The changes to the old version are told on their own.
  if (jsonEquals(essence(continued), essence(next)) && !seesVersion(next)) return undefined;
  const found = differences(crds.rootsOf(old, next));
  const gravest = found.find(({ effect }) => effect === "breaking") ?? found.find(({ effect }) => effect === "unknown");
  if (!gravest) return undefined;
  const message = `${news}, and kubectl now uses it in place of ${old.name}: ${gravest.message}`;
  return { effect: gravest.effect, evidence: gravest.evidence, message, at: [key] };
}
