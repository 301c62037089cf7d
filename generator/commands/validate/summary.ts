import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import { compareText } from "../../common/json.ts";
import { counted } from "../../common/wording.ts";
import { topicOf } from "../../config/ignore.ts";
import { splitApiVersion, subjectOf } from "../../crd/kinds.ts";
import type { Crd } from "../../crd/types.ts";
import { blankInputError, type SkipReason } from "../../workspace/manifest-files.ts";
import { unappliedNote } from "../../workspace/named-crds.ts";
import type { FileResult } from "./file.ts";
import type { ManifestSkipReason, Outcome } from "./finding.ts";
import type { NotRun } from "./policies.ts";

export interface Tally {
  /** Those that were not skipped whole. */
  files: string[];
  /** A file that is skipped whole counts as one. */
  counts: Record<Outcome, number>;
  skipped: { apiVersion: string; kind: string; reason: ManifestSkipReason | undefined; count: number }[];
  skippedFiles: { file: string; reason: SkipReason }[];
}

const FILE_NOUNS: Record<SkipReason, [one: string, several?: string]> = {
  "no-manifest": ["file with no manifest", "files with no manifest"],
  "chart-template": ["chart template"],
  patch: ["kustomize patch", "kustomize patches"],
  "kustomize-input": ["other input of kustomize", "other inputs of kustomize"],
  encrypted: ["wholly encrypted file"],
};

const TITLES: Record<ManifestSkipReason, string> = {
  "built-in": "built in",
  settings: "settings",
  "local-config": "local config",
};

export function tally(results: readonly FileResult[]): Tally {
  const sum = (outcome: Exclude<Outcome, "skipped">): number =>
    results.reduce((total, result) => total + result[outcome], 0);
  const manifests = results.flatMap(({ skipped }) => skipped);
  const skipped = [...groupBy(manifests, ({ apiVersion, kind, reason }) => `${apiVersion} ${kind} ${reason}`)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, alike]) => alike.slice(0, 1).map((type) => ({ ...type, count: alike.length })));
  const skippedFiles = results.flatMap(({ file, skipReason: reason }) => (reason ? { file, reason } : []));
  return {
    files: results.flatMap(({ file, skipReason }) => (skipReason ? [] : file)),
    counts: {
      valid: sum("valid"),
      invalid: sum("invalid"),
      skipped: manifests.length + skippedFiles.length,
      checked: sum("checked"),
    },
    skipped,
    skippedFiles,
  };
}

/** Each is about the kinds that were skipped or, if there are none, those that could have been judged. */
export function nothingJudgedErrors(
  results: readonly FileResult[],
  { counts, skipped }: Tally,
  crds: readonly Crd[],
): Diagnostic[] {
  const loaded = crds.map((crd) => topicOf(crd));
  const blank = results.flatMap(({ file, isBlank }) => (isBlank ? blankInputError(file, loaded) : []));
  if (blank.length > 0 || counts.valid + counts.invalid + counts.checked > 0) return blank;
  const cause = counts.skipped > 0 ? "all of the input was skipped" : "the input holds no manifest";
  const about = skipped.length > 0 ? skipped.map((type) => ({ ...subjectOf(type), path: [] })) : loaded;
  const hint = "Check the paths and the CRDs. If there may be nothing to judge, `ignore` this code.";
  return [error("nothing-judged", `nothing was judged, since ${cause}`, { hint, about })];
}

/** `3 valid, 0 invalid, 4 skipped (no CRD: 1 Rollout.argoproj.io; settings: 2 Kustomization; 1 chart template), 1 checked` */
export function summaryOf(result: Tally & { unappliedConfig: string | undefined; policiesNotRun: NotRun[] }): string {
  const { counts, skipped, skippedFiles, unappliedConfig } = result;
  const kinds = (title: string, wanted?: string): string => {
    const named = skipped.flatMap(({ apiVersion, kind, reason, count }) => {
      const [group] = splitApiVersion(apiVersion);
      return reason === wanted ? { name: reason ? kind : `${kind}.${group}`, count } : [];
    });
    const totals = [...groupBy(named, ({ name }) => name)].map(
      ([name, versions]) => `${versions.reduce((total, { count }) => total + count, 0)} ${name}`,
    );
    return totals.length > 0 ? `${title}: ${totals.join(", ")}` : "";
  };
  const files = [...groupBy(skippedFiles, ({ reason }) => reason)].map(([reason, { length }]) =>
    counted(length, ...FILE_NOUNS[reason]),
  );
  const others = Object.entries(TITLES).map(([reason, title]) => kinds(title, reason));
  const details = [kinds("no CRD"), ...others, ...files].filter(Boolean).join("; ");
  const notRun = [...groupBy(result.policiesNotRun, ({ policy }) => policy)].map(
    ([policy, left]) => `${policy} (${left.map(({ count, kind }) => `${count} ${kind}`).join(", ")})`,
  );
  return [
    `${counts.valid} valid, ${counts.invalid} invalid, ${counts.skipped} skipped`,
    details && ` (${details})`,
    counts.checked > 0 ? `, ${counts.checked} checked` : "",
    notRun.length > 0 ? `; policies not run on built-in kinds: ${notRun.join(", ")}` : "",
    unappliedConfig ? `; ${unappliedNote(unappliedConfig)}` : "",
  ].join("");
}
