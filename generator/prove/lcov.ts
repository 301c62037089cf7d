import { compareText } from "../common/json.ts";
import type { Coverage, Covered } from "./coverage.ts";

type Counts = Omit<Covered, "places">;

function lcovRecord(file: string, lines: ReadonlyMap<number, Counts[]>): string[] {
  const sorted = [...lines].sort(([a], [b]) => a - b);
  const runs = ({ passes, failures }: Counts): number => passes + failures;
  const branches = sorted.flatMap(([line, rules]) =>
    rules.flatMap((covered, block) =>
      [covered.passes, covered.failures].map((taken, branch) => ({
        taken,
        text: `BRDA:${line},${block},${branch},${runs(covered) > 0 ? taken : "-"}`,
      })),
    ),
  );
  const hits = sorted.map(([line, rules]) => ({ line, count: rules.reduce((sum, one) => sum + runs(one), 0) }));
  return [
    "TN:",
    // The format has no escape for a line break.
    `SF:${file.replace(/[\r\n]/g, " ")}`,
    ...branches.map(({ text }) => text),
    `BRF:${branches.length}`,
    `BRH:${branches.filter(({ taken }) => taken > 0).length}`,
    ...hits.map(({ line, count }) => `DA:${line},${count}`),
    `LF:${hits.length}`,
    `LH:${hits.filter(({ count }) => count > 0).length}`,
    "end_of_record",
  ];
}

/** LCOV text, in which each place of a check is a line with two branches: it passed, and it failed. */
export function lcovOf(coverage: Coverage): string {
  const files = new Map<string, Map<number, Counts[]>>();
  const placed = [
    ...coverage.all.flatMap((covered) => covered.places.map((check) => ({ ...check.locate(), covered }))),
    ...coverage.validations.map((covered) => ({ ...covered.document.locate(covered.path), covered })),
  ];
  for (const { file = "", line = 1, covered } of placed) {
    const lines = files.get(file) ?? new Map<number, Counts[]>();
    files.set(file, lines.set(line, [...(lines.get(line) ?? []), covered]));
  }
  return [...files]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([file, lines]) => lcovRecord(file, lines).map((line) => `${line}\n`))
    .join("");
}
