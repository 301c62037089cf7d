import type { Json, JsonObject } from "../../common/json.ts";
import type { WrittenCase } from "../../config/fixture-shape.ts";
import { LIMITS } from "../../yaml/limits.ts";
import { isBlock, printFlow, printInline, quote } from "../../yaml/print.ts";
import { type Coverage, coverageGaps } from "../coverage.ts";

const HEADER = `# Suggested by \`crdsmith test --suggest\`. These cases record what the rules do today, not what they should do.
# Read each one: where its verdict is not what you meant, the rule is wrong. The file is yours to edit.
`;
const WIDTH = 116;
/** A list or map with more entries is there for its size, and nobody reads them. */
const LONG_SERIES = 12;

/** The value on one line, if it has room there, or is a scalar or a long series. */
function inline(value: Json, room: number, isRead: boolean): string | undefined {
  if (!isBlock(value)) return printInline(value);
  const flow = printFlow(value, false);
  const isSeries = !isRead && Object.keys(value as JsonObject).length > LONG_SERIES;
  return flow.length <= room || isSeries ? flow : undefined;
}

/** Block style, but with each part that fits on its line in flow style. */
function blockLines(value: Json, room: number): string[] {
  const indent = (line: string): string => `  ${line}`;
  return Object.entries(value as JsonObject).flatMap(([key, part]) => {
    const lead = Array.isArray(value) ? "-" : `${printInline(key)}:`;
    const short = inline(part, room - lead.length - 1, key === "accepted" || key === "set");
    if (short !== undefined) return `${lead} ${short}`;
    const [first, ...rest] = blockLines(part, room - 2);
    return [...(Array.isArray(value) ? [`- ${first}`] : [lead, `  ${first}`]), ...rest.map(indent)];
  });
}

function sizeOf(value: Json): number {
  return isBlock(value) ? Object.values(value as JsonObject).reduce((sum: number, part) => sum + sizeOf(part), 1) : 1;
}

/** A name for each of the `bases` that the cases use, such as "Widget-v1". */
function anchorsOf(cases: readonly WrittenCase[], bases: ReadonlySet<unknown>): Map<unknown, string> {
  const anchors = new Map<unknown, string>();
  for (const { object } of cases) {
    if (!bases.has(object) || anchors.has(object)) continue;
    const name = `${object?.kind}-${String(object?.apiVersion).replace(/^.*\//, "")}`;
    anchors.set(object, [...anchors.values()].includes(name) ? `${name}-${anchors.size}` : name);
  }
  return anchors;
}

/** A fixture file. Its header lists what the search did not reach. */
export function printSuggestions(
  cases: readonly WrittenCase[],
  bases: ReadonlySet<unknown>,
  coverage: Coverage,
): string {
  const gaps = coverageGaps(coverage).map(({ lack }) => `#   ${quote(lack)}\n`);
  const unreached = gaps.length > 0 ? `#\n# No case was found to make:\n${gaps.join("")}` : "";
  const anchors = anchorsOf(cases, bases);
  const indented = (lines: readonly string[], margin: string): string =>
    lines.map((line) => `${margin}${line}\n`).join("");
  const heads = Array.from(
    anchors,
    ([base, name]) => `${name}: &${name}\n${indented(blockLines(base as Json, WIDTH), "  ")}`,
  );
  let aliased = 0;
  const items = cases.map(({ name, object, ...rest }) => {
    const anchor = anchors.get(object);
    aliased += anchor ? sizeOf(object as Json) : 0;
    const isAliased = anchor && aliased <= LIMITS.aliasedValues;
    const base = isAliased ? [`object: *${anchor}`] : blockLines({ object } as Json, WIDTH);
    return `  - name: ${printInline(name)}\n${indented([...base, ...blockLines(rest as Json, WIDTH)], "    ")}`;
  });
  return `${HEADER}${unreached}\n${heads.join("")}\ntests:\n${items.join("\n")}`;
}
