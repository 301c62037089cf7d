import { type Diagnostic, hasErrors } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { compareText } from "../common/json.ts";
import { counted, truncate } from "../common/wording.ts";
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
  summaryOf,
} from "./changes.ts";
import { clipped, historyText } from "./changes-history.ts";
import { markdownBlock, markdownCode, markdownText, withoutCommands } from "./escape.ts";
import { fitting } from "./fitting.ts";
import { objectOf, positionOf, sentenceWithHint } from "./parts.ts";

/** GitHub refuses a comment of more than 65,536 characters. These leave room for headings and a workflow's own words. */
const BUDGETS = {
  breaking: 14_000,
  histories: 12_000,
  objects: 6000,
  unknown: 5000,
  loosened: 6000,
  waived: 3000,
  warnings: 3000,
  compatible: 7000,
  descriptions: 4000,
};
const MAX_PLACES = 20;
const LONGEST_SENTENCE = 1000;

function fitted(parts: readonly string[], budget: number, separator = "\n"): string {
  return fitting(parts.map(withoutCommands), budget, separator);
}

function sentence(text: string): string {
  return markdownText(truncate(text, LONGEST_SENTENCE));
}

function table(titles: readonly string[], rows: readonly string[][], budget: number): string {
  const line = (texts: readonly string[]): string => `| ${texts.join(" | ")} |`;
  return [line(titles), line(titles.map(() => "---")), fitted(rows.map(line), budget)].join("\n");
}

function crdCell({ crd, versions }: Row): string {
  return markdownCode(clipped(crd)) + (versions.length > 0 ? ` ${sentence(versions.join(", "))}` : "");
}

/** A line for each place in both of the first cells; a CRD that repeats the line above is left blank. */
function cells(group: Group): string[] {
  const shown = group.slice(0, MAX_PLACES);
  const crds = shown.map(crdCell).map((cell, index, all) => (cell === all[index - 1] ? "" : cell));
  const isMixed = group.some(({ blocksDeletion }) => !blocksDeletion);
  const fields = shown.map(
    (row) =>
      (placeName(row) && markdownCode(clipped(row.path))) + (isMixed && row.blocksDeletion ? " (blocks deletion)" : ""),
  );
  if (group.length > shown.length) fields.push(`and ${group.length - shown.length} more`);
  const gravest = gravestOf(group);
  const { waived, reason, hint, blocksDeletion } = gravest;
  const note = waived ? [riskOf(gravest), reason].filter(Boolean).join(", but: ") : hint;
  const lines = (texts: readonly string[]): string => texts.slice(0, texts.findLastIndex(Boolean) + 1).join("<br>");
  const words = sentence([headlineOf(group), note].filter(Boolean).join("\n"));
  return [lines(crds), lines(fields), blocksDeletion ? `${words}<br>**${BLOCKS_DELETION}**` : words];
}

function changeTable(groups: readonly Group[], budget: number): string {
  return table(["CRD", "Field", "Change"], groups.map(cells), budget);
}

function folded(title: string, content: string): string {
  return `<details><summary>${title}</summary>\n\n${content}\n\n</details>`;
}

function breakingParts(groups: readonly Group[]): string[] {
  const rows = groups.map((group, index) => [String(index + 1), ...cells(group)]);
  const histories = groups.flatMap((group, index) => {
    const row = gravestOf(group);
    const [outcome, history] = [outcomeOf(row), historyText(row.history)];
    if (!outcome) return [];
    return `**${index + 1}.** ${markdownText(clipped(outcome))}${history ? `\n\n${markdownBlock(history, "yaml")}` : ""}`;
  });
  const shown = folded("Requests that show these breaks", fitted(histories, BUDGETS.histories, "\n\n"));
  return [
    "#### Breaking",
    table(["No.", "CRD", "Field", "Change"], rows, BUDGETS.breaking),
    ...(histories.length > 0 ? [shown] : []),
  ];
}

function objectCells(broken: BrokenObject): string[] {
  const outcome = [clipped(fateOf(broken)), ...notesOn(broken)].join("\n");
  return [markdownCode(clipped(objectOf(broken))), markdownCode(positionOf(broken.location)), markdownText(outcome)];
}

function warningLine(diagnostic: Diagnostic): string {
  const place = positionOf(diagnostic) && `${markdownCode(positionOf(diagnostic))} `;
  return `- ${place}${sentence(sentenceWithHint(diagnostic))}`;
}

/** A comment for a pull request: the verdict first, then what needs a look, with the rest folded away. */
export function changesMarkdown(review: Review): string {
  const { changes, objects, diagnostics } = review;
  const groups = groupBy(groupsOf(changes), ([first]) => standingOf(first));
  const { breaking, unknown, loosened, waived, compatible } = Object.fromEntries(groups);
  const parts = [`### crdsmith diff: ${summaryOf(review)}`, ...(breaking ? breakingParts(breaking) : [])];
  if (objects?.broken.length) {
    const rows = objects.broken.map(objectCells);
    parts.push("#### Objects that break", table(["Object", "Where", "Why"], rows, BUDGETS.objects));
  }
  if (unknown) parts.push("#### Unknown: check these by hand", changeTable(unknown, BUDGETS.unknown));
  if (loosened) parts.push("#### Removed checks", changeTable(loosened, BUDGETS.loosened));
  if (waived) parts.push("#### Waived", changeTable(waived, BUDGETS.waived));
  if (diagnostics.length > 0) {
    const lines = diagnostics.toSorted((a, b) => compareText(a.severity, b.severity)).map(warningLine);
    parts.push(hasErrors(diagnostics) ? "#### Errors and warnings" : "#### Warnings", fitted(lines, BUDGETS.warnings));
  }
  if (compatible) {
    const listed = changeTable(compatible, BUDGETS.compatible);
    const isAtAGlance = parts.length === 1 && compatible.length <= 10;
    parts.push(isAtAGlance ? `#### Compatible\n\n${listed}` : folded("Compatible changes", listed));
  }
  const descriptions = descriptionGroups(changes);
  if (descriptions.length > 0) {
    const title = `${counted(descriptions.flat().length, "description")} changed`;
    parts.push(folded(title, changeTable(descriptions, BUDGETS.descriptions)));
  }
  return parts.join("\n\n");
}
