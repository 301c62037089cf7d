import picocolors from "picocolors";
import type { Diagnostic } from "../common/diagnostic.ts";
import type { LocatedChange } from "../diff/types.ts";
import { clipped, EFFECTS, placeName, type Row, rowsOf, witnessText } from "./changes.ts";
import { oneLine, visible } from "./escape.ts";
import { positionOf } from "./parts.ts";
import { diagnosticText } from "./text.ts";

const MARGIN = " ".repeat(14);

function rowText(row: Row): string[] {
  const where = [row.versions.join(", "), placeName(row)].filter(Boolean).join(" ");
  const headline = `  ${row.effect.padEnd(12)}${oneLine(where ? `${where}: ${row.message}` : row.message)}`;
  if (row.effect === "compatible") return [headline];
  const details = [`at ${oneLine(positionOf(row.location))}`];
  if (row.witness) {
    details.push(`now refused: ${oneLine(clipped(row.refusal ?? ""))}`);
    details.push(
      ...visible(witnessText(row))
        .split("\n")
        .map((line) => `| ${line}`),
    );
  }
  return [headline, ...details.map((line) => MARGIN + line)];
}

/** The changes under the name of each CRD, the gravest first. */
export function changesText(changes: readonly LocatedChange[], diagnostics: readonly Diagnostic[]): string {
  const rows = EFFECTS.flatMap((effect) => rowsOf(changes, effect));
  const sections = [...new Set(changes.map(({ crd }) => crd))].map((crd) =>
    [oneLine(crd), ...rows.filter((row) => row.crd === crd).flatMap(rowText), ""].join("\n"),
  );
  const warnings = diagnostics.map((diagnostic) => `${diagnosticText(diagnostic, picocolors.createColors(false))}\n`);
  return [...sections, ...warnings].map((part) => `${part}\n`).join("");
}
