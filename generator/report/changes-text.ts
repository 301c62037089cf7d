import picocolors from "picocolors";
import { groupBy } from "../common/group.ts";
import { counted } from "../common/wording.ts";
import type { BrokenObject } from "../diff/types.ts";
import {
  clipped,
  descriptionRows,
  type Group,
  groupsOf,
  outcomeOf,
  placeName,
  RATCHETED,
  type Review,
  type Row,
  standingOf,
  witnessText,
} from "./changes.ts";
import { oneLine, visible } from "./escape.ts";
import { objectOf, positionOf } from "./parts.ts";
import { diagnosticText } from "./text.ts";

const MARGIN = " ".repeat(14);
const SEVERAL = "In several CRDs";

function entry(label: string, headline: string, details: readonly string[]): string[] {
  return [`  ${label.padEnd(12)}${oneLine(headline)}`, ...details.map((line) => MARGIN + oneLine(line))];
}

function headingOf(group: Group): string {
  return group.every(({ crd }) => crd === group[0].crd) ? group[0].crd : SEVERAL;
}

function whereOf(row: Row): string {
  return [row.versions.join(", "), placeName(row)].filter(Boolean).join(" ");
}

function placesOf(group: Group): string[] {
  if (!group.some(whereOf)) return [`in ${group.map(({ crd }) => crd).join(", ")}`];
  const isSeveral = headingOf(group) === SEVERAL;
  return group.map((row) => `in ${isSeveral ? `${row.crd} ` : ""}${whereOf(row)}`.trimEnd());
}

function detailsOf(row: Row): string[] {
  if (row.waived) return [`${row.effect}${row.reason ? `, but waived: ${row.reason}` : ", but waived"}`];
  if (row.effect === "compatible") return [];
  const at = `at ${positionOf(row.location)}`;
  if (!row.witness) return row.hint ? [at, row.hint] : [at];
  const lines = visible(witnessText(row)).split("\n");
  return [at, clipped(outcomeOf(row)), ...lines.map((line) => `| ${line}`)];
}

function groupText(group: Group): string[] {
  const [first] = group;
  if (group.length > 1) return entry(standingOf(first), first.message, [...placesOf(group), ...detailsOf(first)]);
  return entry(standingOf(first), [whereOf(first), first.message].filter(Boolean).join(": "), detailsOf(first));
}

function objectText(broken: BrokenObject): string[] {
  const details = [clipped(outcomeOf(broken)), ...(broken.ratcheted ? [RATCHETED] : [])];
  return entry(
    broken.loss ? "loses data" : "refused",
    `${objectOf(broken)} at ${positionOf(broken.location)}`,
    details,
  );
}

/** The changes under the name of each CRD, the gravest first. One that several CRDs share is shown once. */
export function changesText({ changes, objects, diagnostics }: Review): string {
  const byHeading = groupBy(groupsOf(changes), headingOf);
  const headings = [SEVERAL, ...new Set(changes.map(({ crd }) => crd))].filter((heading) => byHeading.has(heading));
  const sections = headings.map((heading) => [oneLine(heading), ...(byHeading.get(heading) ?? []).flatMap(groupText)]);
  const descriptions = descriptionRows(changes).length;
  if (descriptions > 0) sections.push([`${counted(descriptions, "description")} changed; --format json lists each.`]);
  if (objects?.broken.length) sections.push(["Objects that break", ...objects.broken.flatMap(objectText)]);
  const warnings = diagnostics.map((diagnostic) => diagnosticText(diagnostic, picocolors.createColors(false)));
  return [...sections.map((lines) => lines.join("\n")), ...warnings].map((part) => `${part}\n\n`).join("");
}
