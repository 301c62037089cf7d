import { truncate } from "../common/wording.ts";
import type { ValidationRule } from "../crd/types.ts";

const MAX_LENGTH = 100;

/** How a report refers to a rule: `rule '…'`, with its message, or else its text. */
export function ruleName({ message, rule }: Pick<ValidationRule, "message" | "rule">): string {
  return `rule '${truncate((message || rule).replace(/\s+/g, " ").trim(), MAX_LENGTH)}'`;
}
