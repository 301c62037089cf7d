import { groupBy } from "../../common/group.ts";
import { counted } from "../../common/wording.ts";
import { splitApiVersion } from "../../crd/kinds.ts";
import type { SkipReason } from "../../workspace/manifest-files.ts";
import { isBuiltInGroup } from "./built-in.ts";
import type { ValidateResult } from "./index.ts";

const FILE_NOUNS: Record<SkipReason, [one: string, several?: string]> = {
  "no-manifest": ["file with no manifest", "files with no manifest"],
  "chart-template": ["chart template"],
  patch: ["kustomize patch", "kustomize patches"],
};

/** `3 valid, 0 invalid, 4 skipped (no CRD: 1 Rollout.argoproj.io; built in: 2 Service; 1 chart template)` */
export function summaryOf({ counts, skipped, skippedFiles }: ValidateResult): string {
  const kinds = (title: string, isBuiltIn: boolean): string => {
    const named = skipped.flatMap(({ apiVersion, kind, count }) => {
      const [group] = splitApiVersion(apiVersion);
      return isBuiltInGroup(group) === isBuiltIn ? { name: isBuiltIn ? kind : `${kind}.${group}`, count } : [];
    });
    const totals = [...groupBy(named, ({ name }) => name)].map(
      ([name, versions]) => `${versions.reduce((total, { count }) => total + count, 0)} ${name}`,
    );
    return totals.length > 0 ? `${title}: ${totals.join(", ")}` : "";
  };
  const files = [...groupBy(skippedFiles, ({ reason }) => reason)].map(([reason, { length }]) =>
    counted(length, ...FILE_NOUNS[reason]),
  );
  const details = [kinds("no CRD", false), kinds("built in", true), ...files].filter(Boolean).join("; ");
  return `${counts.valid} valid, ${counts.invalid} invalid, ${counts.skipped} skipped${details && ` (${details})`}`;
}
