import * as z from "zod/mini";
import { parseSchemaPath, type SchemaPath } from "../schema/path.ts";
import type { ValidationRule } from "../schema/types.ts";
import type { ConfigReader } from "./reader.ts";
import { readSelection, type Selection, selectionShape } from "./selection.ts";
import { described, name, oneOrMany, replace, schemaPath } from "./shape-parts.ts";

export const ruleShape = z.strictObject({
  ...selectionShape,
  path: oneOrMany(schemaPath),
  rule: described(name, "A CEL expression that must be true."),
  message: z.optional(name),
  messageExpression: z.optional(name),
  reason: z.optional(z.enum(["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"])),
  fieldPath: z.optional(name),
  optionalOldSelf: z.optional(z.boolean()),
  replace,
});

export interface CustomRule extends Selection<SchemaPath> {
  rule: ValidationRule;
  replace: boolean;
}

/** The order in which controller-gen writes a rule's fields. */
const RULE_FIELDS = ["fieldPath", "message", "messageExpression", "optionalOldSelf", "reason", "rule"] as const;

export function readRules(reader: ConfigReader, written: z.infer<typeof ruleShape>[] = []): CustomRule[] {
  return written.map((entry, index) => {
    const at = ["rules", index];
    // A `|` or `>` block ends with a line break that is no part of the rule.
    const fields = RULE_FIELDS.map((field) => [field, entry[field]] as const)
      .filter(([, value]) => value !== undefined)
      .map(([field, value]) => [field, typeof value === "string" ? value.trim() : value]);
    return {
      ...readSelection(entry, reader.paths(entry.path, [...at, "path"], parseSchemaPath), at),
      rule: Object.fromEntries(fields) as ValidationRule,
      replace: entry.replace ?? false,
    };
  });
}
