import picocolors from "picocolors";
import { groupBy } from "../common/group.ts";
import { counted } from "../common/wording.ts";
import type { BrokenObject } from "../diff/types.ts";
import {
  BLOCKS_DELETION,
  descriptionGroups,
  fateOf,
  type Group,
  gravestOf,
  groupsOf,
  headlineOf,
  notesOn,
  outcomeOf,
  placeName,
  type Review,
  type Row,
  riskOf,
  standingOf,
} from "./changes.ts";
import { clipped, historyText } from "./changes-history.ts";
import { oneLine, visible } from "./escape.ts";
import { objectOf, positionOf } from "./parts.ts";
import { diagnosticText } from "./text.ts";

const MARGIN = " ".repeat(14);
const SEVERAL = "In several CRDs";
const REMOVED = "Removed checks";

function entry(label: string, headline: string, details: readonly string[]): string[] {
  return [`  ${label.padEnd(12)}${oneLine(headline)}`, ...details.map((line) => MARGIN + oneLine(line))];
}

function headingOf(group: Group): string {
  if (standingOf(group[0]) === "loosened") return REMOVED;
  return group.every(({ crd }) => crd === group[0].crd) ? group[0].crd : SEVERAL;
}

function placesOf(group: Group): string[] {
  const isNamed = headingOf(group) === group[0].crd;
  const isMixed = group.some(({ blocksDeletion }) => !blocksDeletion);
  return group.map((row) =>
    [!isNamed && row.crd, row.versions.join(", "), placeName(row), isMixed && row.blocksDeletion && "(blocks deletion)"]
      .filter(Boolean)
      .join(" "),
  );
}

function detailsOf(row: Row): string[] {
  const deletion = row.blocksDeletion ? BLOCKS_DELETION : undefined;
  if (row.waived)
    return [`${riskOf(row)}, but waived${row.reason ? `: ${row.reason}` : ""}`, ...(deletion ? [deletion] : [])];
  if (!riskOf(row)) return [];
  const history = historyText(row.history);
  return [
    ...[`at ${positionOf(row.location)}`, row.hint, clipped(outcomeOf(row) ?? ""), deletion].flatMap(
      (line) => line || [],
    ),
    ...(history ? visible(history).split("\n") : []).map((line) => `| ${line}`),
  ];
}

function groupText(group: Group): string[] {
  const shown = gravestOf(group);
  const places = placesOf(group);
  const label = standingOf(shown);
  if (group.length === 1) return entry(label, [...places, shown.message].filter(Boolean).join(": "), detailsOf(shown));
  const isWhole = group.every((row) => row.versions.length === 0 && !placeName(row));
  const lines = (isWhole ? [group.map(({ crd }) => crd).join(", ")] : places).map((place) => `in ${place}`.trimEnd());
  return entry(label, headlineOf(group), [...lines, ...detailsOf(shown)]);
}

function objectText(broken: BrokenObject): string[] {
  const details = [clipped(fateOf(broken)), ...notesOn(broken)];
  return entry(
    broken.loss ? "loses data" : "refused",
    `${objectOf(broken)} at ${positionOf(broken.location)}`,
    details,
  );
}

/** The changes under the name of each CRD, the gravest first. Those that several share, and removed checks, stand apart. */
export function changesText({ changes, objects, diagnostics }: Review): string {
  const byHeading = groupBy(groupsOf(changes), headingOf);
  const headings = [SEVERAL, ...new Set(changes.map(({ crd }) => crd)), REMOVED].filter((heading) =>
    byHeading.has(heading),
  );
  const sections = headings.map((heading) => [oneLine(heading), ...(byHeading.get(heading) ?? []).flatMap(groupText)]);
  const descriptions = descriptionGroups(changes).flat().length;
  if (descriptions > 0) sections.push([`${counted(descriptions, "description")} changed; --format json lists each.`]);
  if (objects?.broken.length) sections.push(["Objects that break", ...objects.broken.flatMap(objectText)]);
  const warnings = diagnostics.map((diagnostic) => diagnosticText(diagnostic, picocolors.createColors(false)));
  return [...sections.map((lines) => lines.join("\n")), ...warnings].map((part) => `${part}\n\n`).join("");
}
