import { groupBy } from "../../common/group.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Silencer } from "../../config/ignore.ts";
import { groupKindOf } from "../../config/selection.ts";
import { parseSchemaPath, schemaPathOf } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import type { Change, LocatedChange } from "../../diff/types.ts";
import { riskOf } from "../../report/changes.ts";

/** A change with its CRD: the new one, unless that is gone. */
export interface Finding {
  change: Change & Pick<LocatedChange, "digest">;
  crd: Located<Crd>;
  old: Crd | undefined;
}

/** The versions whose clients a change is about. A CRD that does not install is the loss of all who wait for it. */
function versionsOf({ change, old }: Finding): string[] {
  if (change.check === "upgrade" || (change.refusal !== undefined && !change.witness)) return [];
  return change.version ? [change.version] : (old?.spec.versions.map(({ name }) => name) ?? []);
}

export function waiverOf(finding: Finding, silencer: Silencer): Pick<LocatedChange, "waived" | "reason"> {
  const { change, crd } = finding;
  const { check, code, at, message, digest, version } = change;
  const risk = riskOf(change);
  if (!risk) return { waived: false };
  const subject = groupKindOf(crd.value);
  const node = parseSchemaPath(change.path);
  const target = { code: `${risk}-change`, check, node, versions: versionsOf(finding) };
  const entry =
    silencer.entryFor(subject, {
      ...target,
      versions: version ? [version] : target.versions,
      change: { message, digest },
    }) ??
    // To agree to a break in a field is not to agree that the CRD cannot be installed.
    silencer.entryFor(subject, check === "upgrade" ? { ...target, node: [] } : target) ??
    (code === undefined ? undefined : silencer.entryFor(subject, { code, node: schemaPathOf(at) }));
  return { waived: entry !== undefined, ...(entry?.reason && { reason: entry.reason }) };
}

/** The `ignore` entries that cover these changes and no other. One made in several places or versions has one. */
export function waiversFor(findings: readonly Finding[], reason: string): JsonObject[] {
  const alike = groupBy(findings, ({ change }) =>
    JSON.stringify([change.crd, riskOf(change), change.check, change.message, change.digest, change.version === ""]),
  );
  return [...alike.values()].flatMap((group) => {
    const { change, crd } = group[0] as Finding;
    const subject = groupKindOf(crd.value);
    const byPath = groupBy(group, (one) => one.change.path);
    const places = Array.from(byPath, ([path, here]) => ({
      path,
      versions: [...new Set(here.map((one) => one.change.version))].filter(Boolean),
    }));
    return Array.from(groupBy(places, ({ versions }) => JSON.stringify(versions)).values(), (same) => {
      const { path, versions } = same[0] as (typeof places)[number];
      return {
        code: `${riskOf(change)}-change`,
        ...(subject.group && { groups: [subject.group] }),
        kinds: [subject.kind],
        ...(versions.length > 0 && { versions }),
        path: same.length > 1 ? same.map((one) => one.path) : path,
        change: change.message,
        ...(change.digest && { digest: change.digest }),
        reason,
      };
    });
  });
}
