import { counted, truncate } from "../common/wording.ts";
import type { LocatedChange } from "../diff/types.ts";
import { printYaml } from "../yaml/print.ts";

/** The gravest first. */
export const EFFECTS = ["breaking", "unknown", "compatible"] as const;

const MAX_LINES = 80;
const MAX_LINE_LENGTH = 400;

/** One change, with all the versions that it was made in. */
export type Row = LocatedChange & { versions: string[] };

/** The changes with that effect. One that was made in several versions is shown once, with the first witness. */
export function rowsOf(changes: readonly LocatedChange[], effect: LocatedChange["effect"]): Row[] {
  const rows = new Map<string, Row>();
  for (const change of changes.filter((one) => one.effect === effect)) {
    const key = JSON.stringify([change.crd, change.path, change.message]);
    const row = rows.get(key) ?? { ...change, versions: [] };
    if (change.version && !row.versions.includes(change.version)) row.versions.push(change.version);
    rows.set(key, row);
  }
  return [...rows.values()];
}

/** Nothing for a change to a whole CRD or version. */
export function placeName({ path }: LocatedChange): string {
  return path === "." ? "" : path;
}

export function summaryOf(changes: readonly LocatedChange[]): string {
  if (changes.length === 0) return "no changes";
  const counts = EFFECTS.map((effect) => [rowsOf(changes, effect).length, effect] as const).filter(
    ([count]) => count > 0,
  );
  const total = counts.reduce((sum, [count]) => sum + count, 0);
  return `${counted(total, "change")}: ${counts.map((count) => count.join(" ")).join(", ")}`;
}

export function clipped(text: string): string {
  return truncate(text, MAX_LINE_LENGTH);
}

/** The witness as YAML, after the stored object if there is one. A huge one is cut short, and says so. */
export function witnessText({ witness = {}, old, subresource }: LocatedChange): string {
  const request = subresource ? "# The write to its status\n" : "# The update\n";
  const text = old ? `# The stored object\n${printYaml(old)}---\n${request}${printYaml(witness)}` : printYaml(witness);
  const lines = text.trimEnd().split("\n");
  const shown = lines.slice(0, MAX_LINES).map(clipped).join("\n");
  return shown === lines.join("\n") ? shown : `${shown}\n# Cut short; --format json has all of it.`;
}
