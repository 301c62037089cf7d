import type { Diagnostic } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { counted, truncate } from "../common/wording.ts";
import type { BrokenObject, LocatedChange } from "../diff/types.ts";
import { printCompactYaml } from "./changes-yaml.ts";

/** The gravest first. */
const STANDINGS = ["breaking", "unknown", "waived", "compatible"] as const;
type Standing = (typeof STANDINGS)[number];

export const RATCHETED = "Ratcheting lets a stored one through, as long as the refused value stays as it is.";

const MAX_LINES = 80;
const MAX_LINE_LENGTH = 400;
const MAX_KEYS = 20;

/** What the text and Markdown reports of `diff` show. */
export interface Review {
  changes: readonly LocatedChange[];
  objects?: { broken: readonly BrokenObject[]; compared: number; skipped: number } | undefined;
  diagnostics: readonly Diagnostic[];
}

/** One change, with all the versions that it was made in. */
export type Row = LocatedChange & { versions: string[] };

/** The rows that say the same of different fields or CRDs. The first one's witness stands for all. */
export type Group = [Row, ...Row[]];

export function standingOf({ effect, waived }: LocatedChange): Standing {
  return waived ? "waived" : effect;
}

function rowsOf(changes: readonly LocatedChange[]): Row[] {
  const same = groupBy(changes, (one) => JSON.stringify([one.crd, one.path, one.message, standingOf(one)]));
  return Array.from(same.values(), (group) => ({
    ...(group[0] as LocatedChange),
    versions: [...new Set(group.map(({ version }) => version))].filter(Boolean),
  }));
}

/** Makes one row of those that differ only in the entry of a rule's list. */
function withKeysJoined(rows: readonly Row[]): Row[] {
  const stemOf = ({ message, key = "" }: Row): string => message.slice(0, message.length - key.length);
  const same = groupBy(rows, (row) => JSON.stringify([row.crd, row.versions, row.path, stemOf(row), standingOf(row)]));
  return Array.from(same.values(), (group) => {
    const keys = group.flatMap(({ key }) => key ?? []);
    const rest = keys.length > MAX_KEYS ? ` and ${keys.length - MAX_KEYS} more` : "";
    const first = group[0] as Row;
    return { ...first, message: stemOf(first) + keys.slice(0, MAX_KEYS).join(", ") + rest };
  });
}

function isDescription({ check }: LocatedChange): boolean {
  return check === "description";
}

/** All changes but those to descriptions, the gravest first. */
export function groupsOf(changes: readonly LocatedChange[]): Group[] {
  const rows = withKeysJoined(rowsOf(changes.filter((change) => !isDescription(change))));
  const groups = groupBy(rows, (row) => JSON.stringify([row.message, standingOf(row), row.reason]));
  const rank = ([first]: Group): number => STANDINGS.indexOf(standingOf(first));
  return ([...groups.values()] as Group[]).sort((a, b) => rank(a) - rank(b));
}

export function descriptionRows(changes: readonly LocatedChange[]): Row[] {
  return rowsOf(changes.filter(isDescription));
}

/** Nothing for a change to a whole CRD or version. */
export function placeName({ path }: LocatedChange): string {
  return path === "." ? "" : path;
}

export function summaryOf({ changes, objects }: Review): string {
  const rows = rowsOf(changes);
  const byStanding = groupBy(rows, standingOf);
  const counts = STANDINGS.flatMap((one) => (byStanding.has(one) ? `${byStanding.get(one)?.length} ${one}` : []));
  const summary = rows.length === 0 ? "no changes" : `${counted(rows.length, "change")}: ${counts.join(", ")}`;
  if (!objects) return summary;
  const skipped = objects.skipped > 0 ? `, ${objects.skipped} skipped` : "";
  return `${summary}; ${objects.broken.length} of ${counted(objects.compared, "object")} broken${skipped}`;
}

export function clipped(text: string): string {
  return truncate(text, MAX_LINE_LENGTH);
}

/** What the new CRD does to a witness, or to an object of the user's. */
export function outcomeOf({ loss, refusal }: Pick<LocatedChange | BrokenObject, "loss" | "refusal">): string {
  return `${loss ? "now comes back changed" : "now refused"}: ${refusal}`;
}

/** The witness as YAML, after the stored object if there is one. A huge one is cut short, and says so. */
export function witnessText({ witness = {}, old, subresource }: LocatedChange): string {
  const request = subresource ? "# The write to its status\n" : "# The update\n";
  const before = old ? `# The stored object\n${printCompactYaml(old)}---\n${request}` : "";
  const lines = (before + printCompactYaml(witness)).trimEnd().split("\n");
  const shown = lines.slice(0, MAX_LINES).map(clipped).join("\n");
  return shown === lines.join("\n") ? shown : `${shown}\n# Cut short; --format json has all of it.`;
}
