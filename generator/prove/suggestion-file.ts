import type { LocatedCause } from "../admission/types.ts";
import type { Json, JsonObject } from "../common/json.ts";
import { ruleName } from "../crd/rules.ts";
import { isBlock, printFlow, printInline, quote } from "../yaml/print.ts";
import { coverageGaps } from "./coverage.ts";
import type { Suggestion, Suggestions } from "./suggest.ts";
import { describePlace } from "./wording.ts";

const HEADER = `# Suggested by \`crdsmith test --suggest\`. These cases record what the rules do today, not what they should do.
# Read each one: where its verdict is not what you meant, the rule is wrong. The file is yours to edit.
`;
const WIDTH = 110;
/** It differs between versions of Kubernetes. */
const BEFORE_RULE_WORDS =
  /^(?:Forbidden|Required value|Invalid value(?:: (?:"(?:[^"\\]|\\.)*"|[-+.\de]+|true|false))?): /;

/** The value on one line, if it is a scalar or has room there. */
function inline(value: Json, room: number): string | undefined {
  if (!isBlock(value)) return printInline(value);
  const flow = printFlow(value, false);
  return flow.length <= room ? flow : undefined;
}

/** Block style, but with each part that fits on its line in flow style. */
function blockLines(value: Json, room: number): string[] {
  const indent = (line: string): string => `  ${line}`;
  return Object.entries(value as JsonObject).flatMap(([key, part]) => {
    const lead = Array.isArray(value) ? "-" : `${printInline(key)}:`;
    const short = inline(part, room - lead.length - 1);
    if (short !== undefined) return `${lead} ${short}`;
    const [first, ...rest] = blockLines(part, room - 2);
    return [...(Array.isArray(value) ? [`- ${first}`] : [lead, `  ${first}`]), ...rest.map(indent)];
  });
}

function expectedCause({ field, message, rule }: LocatedCause): JsonObject {
  const words = rule ? message.replace(BEFORE_RULE_WORDS, "") : message;
  return { field: field === "<nil>" || field === "" ? "." : field, message: words };
}

function caseOf({ covered, result, request, causes }: Suggestion): JsonObject {
  const { object, old, subresource } = request;
  return {
    name: `${describePlace(covered.place)} ${result === "passed" ? "passes" : "fails"} the ${ruleName(covered.rule)}`,
    ...(old && { old }),
    ...(subresource && { subresource }),
    object,
    ...(causes.length > 0 && { rejected: causes.map(expectedCause) }),
  };
}

/** A fixture file. Its header lists what the search did not reach. */
export function printSuggestions({ cases, coverage }: Suggestions): string {
  const gaps = coverageGaps(coverage).map(
    ({ lacking, name, where }) => `#   ${quote(`${lacking} ${name} at ${where}`)}\n`,
  );
  const unreached = gaps.length > 0 ? `#\n# No case was found to:\n${gaps.join("")}` : "";
  const items = cases.map((one) => blockLines([caseOf(one)], WIDTH).map((line) => `  ${line}\n`));
  return `${HEADER}${unreached}\ntests:\n${items.map((lines) => lines.join("")).join("\n")}`;
}
