import type { Diagnostic } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { counted } from "../common/wording.ts";
import { formatPath, parseSchemaPath } from "../crd/path.ts";
import type { BrokenObject, LocatedChange } from "../diff/types.ts";

/** The gravest first. */
const STANDINGS = ["breaking", "unknown", "loosened", "waived", "compatible"] as const;
type Standing = (typeof STANDINGS)[number];

/** For each `--fail-on`, the changes that fail the run. */
export const FAILING = {
  loosened: ["breaking", "unknown", "loosened"],
  unknown: ["breaking", "unknown"],
  breaking: ["breaking"],
  never: [],
} as const;
export type FailOn = keyof typeof FAILING;

const RATCHETED = "Ratcheting lets a stored one through, as long as the refused value stays as it is.";
const HANGS = "A stored one can no longer lose its finalizer, so its deletion hangs. Mend it before the upgrade.";
export const BLOCKS_DELETION =
  "Some stored objects can no longer lose a finalizer, so their deletion hangs. Find them with --objects.";

const MAX_KEYS = 20;

/** What the text and Markdown reports of `diff` show. */
export interface Review {
  changes: readonly LocatedChange[];
  objects?: { broken: readonly BrokenObject[]; compared: number; skipped: number } | undefined;
  diagnostics: readonly Diagnostic[];
  waivers?: { file: string; added: number } | undefined;
}

/** One change, with all the versions that it was made in. */
export type Row = LocatedChange & { versions: string[] };

/** The rows that say the same of different fields or CRDs. The first one's history stands for all. */
export type Group = [Row, ...Row[]];

/** Why a change needs a reviewer's eye, if it does. */
export function riskOf({
  effect,
  loosened,
}: Pick<LocatedChange, "effect" | "loosened">): (typeof FAILING.loosened)[number] | undefined {
  if (effect !== "compatible") return effect;
  return loosened && "loosened";
}

export function standingOf(change: LocatedChange): Standing {
  return change.waived ? "waived" : (riskOf(change) ?? "compatible");
}

/** The one whose evidence stands for the others. */
export function gravestOf<T extends LocatedChange>(changes: readonly T[]): T {
  return changes.find(({ blocksDeletion }) => blocksDeletion) ?? (changes[0] as T);
}

function rowsOf(changes: readonly LocatedChange[]): Row[] {
  const same = groupBy(changes, (one) => JSON.stringify([one.crd, one.path, one.message, standingOf(one), one.reason]));
  return Array.from(same.values(), (group) => ({
    ...gravestOf(group),
    versions: [...new Set(group.map(({ version }) => version))].filter(Boolean),
  }));
}

/** Makes one row of those that differ only in the entry of a rule's list. */
function withKeysJoined(rows: readonly Row[]): Row[] {
  const stemOf = ({ message, key = "" }: Row): string => message.slice(0, message.length - key.length);
  const same = groupBy(rows, (row) =>
    JSON.stringify([row.crd, row.versions, row.path, stemOf(row), standingOf(row), row.reason, row.digest]),
  );
  return Array.from(same.values(), (group) => {
    const keys = group.flatMap(({ key }) => key ?? []);
    const rest = keys.length > MAX_KEYS ? ` and ${keys.length - MAX_KEYS} more` : "";
    const first = gravestOf(group);
    return { ...first, message: stemOf(first) + keys.slice(0, MAX_KEYS).join(", ") + rest };
  });
}

function isDescription({ check }: LocatedChange): boolean {
  return check === "description";
}

/** The end that the paths share, from a field's name on. Empty if they share none. */
function sharedEnd(rows: readonly Row[]): string {
  const paths = rows.map(({ path }) => parseSchemaPath(path));
  const [first = []] = paths;
  const ends = first.flatMap(({ kind }, index) => (kind === "property" ? [first.slice(index)] : []));
  const shared = ends.find((end) => paths.every((path) => formatPath(path.slice(-end.length)) === formatPath(end)));
  return shared ? formatPath(shared) : "";
}

/** The name of a row's field, with any `[]` or `{}` after it. */
function fieldOf({ path }: Row): string {
  const steps = parseSchemaPath(path);
  const last = steps.findLastIndex(({ kind }) => kind === "property");
  return formatPath(steps.slice(Math.max(last, 0)));
}

/**
 * A CRD has no named types, so an embedded one shows only as the same change in several places. Where the message is
 * just that a field came or went, its name tells one type from another. `rest` groups the fields that stand alone.
 */
function grouped(rows: readonly Row[], rest: (rows: Row[]) => Row[][]): Group[] {
  const alike = groupBy(rows, (row) => JSON.stringify([row.message, standingOf(row), row.reason, row.digest]));
  return [...alike.values()].flatMap((same) => {
    if (!same.every(({ check }) => ["fields", "required", "description"].includes(check))) return [same];
    const byField = [...groupBy(same, fieldOf).values()];
    const others = byField.filter(({ length }) => length === 1).flat();
    return [...byField.filter(({ length }) => length > 1), ...(others.length > 0 ? rest(others) : [])];
  }) as Group[];
}

/** All changes but those to descriptions, the gravest first. */
export function groupsOf(changes: readonly LocatedChange[]): Group[] {
  const rows = withKeysJoined(rowsOf(changes.filter((change) => !isDescription(change))));
  const rank = ([first]: Group): number => STANDINGS.indexOf(standingOf(first));
  return grouped(rows, (others) => [others]).sort((a, b) => rank(a) - rank(b));
}

export function descriptionGroups(changes: readonly LocatedChange[]): Group[] {
  return grouped(rowsOf(changes.filter(isDescription)), (others) => others.map((row) => [row]));
}

/** A group's message, behind the field that its places share, if they do. */
export function headlineOf(group: Group): string {
  const field = group.length > 1 ? sharedEnd(group) : "";
  return field ? `${field}, in ${group.length} places: ${group[0].message}` : group[0].message;
}

/** Nothing for a change to a whole CRD or version. */
export function placeName({ path }: LocatedChange): string {
  return path === "." ? "" : path;
}

function countsOf(rows: readonly Row[]): string[] {
  const count = (standing: Standing): number => rows.filter((row) => standingOf(row) === standing).length;
  const blocking = rows.filter(({ blocksDeletion, waived }) => blocksDeletion && !waived).length;
  const loosened = count("loosened");
  const counts: [number, string, aside?: string | false][] = [
    [count("breaking"), "breaking", blocking > 0 && counted(blocking, "blocks deletion", "block deletion")],
    [count("unknown"), "unknown"],
    [count("waived"), "waived"],
    [
      count("compatible") + loosened,
      "compatible",
      loosened > 0 && counted(loosened, "removes a check", "remove checks"),
    ],
  ];
  return counts.flatMap(([total, word, aside]) => (total > 0 ? `${total} ${word}${aside ? ` (${aside})` : ""}` : []));
}

export function summaryOf({ changes, objects, waivers }: Review): string {
  const rows = rowsOf(changes);
  const skipped = objects?.skipped ? `, ${objects.skipped} skipped` : "";
  const parts = [
    rows.length === 0 ? "no changes" : `${counted(rows.length, "change")}: ${countsOf(rows).join(", ")}`,
    objects && `${objects.broken.length} of ${counted(objects.compared, "object")} broken${skipped}`,
    waivers &&
      (waivers.added > 0 ? `${counted(waivers.added, "waiver")} added to ${waivers.file}` : "nothing to waive"),
  ];
  return parts.filter(Boolean).join("; ");
}

/** What the new CRD does to an object of the user's. */
export function fateOf({ loss, refusal }: BrokenObject): string {
  return `${loss ? "now comes back changed" : "now refused"}: ${refusal}`;
}

/** What becomes of such an object that is stored already. */
export function notesOn({ ratcheted, blocksDeletion }: BrokenObject): string[] {
  return [ratcheted && RATCHETED, blocksDeletion && HANGS].flatMap((note) => note ?? []);
}

/** What a break does to a client, with the step of a history that has several. The CRD's refusal is in the message. */
export function outcomeOf({ outcome, history = [] }: LocatedChange): string | undefined {
  if (history.length === 1) return undefined;
  return outcome && history.length > 2
    ? `step ${history.length} ${outcome.replace(/^now (?!comes)/, "is now ")}`
    : outcome;
}
