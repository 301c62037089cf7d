import { quoteString } from "../../cel/print.ts";
import { type Json, valueAt } from "../../common/json.ts";
import { childSchema } from "../../crd/path.ts";
import { isTyped } from "../../crd/walk.ts";
import { valueOfType } from "../../synthesis/typed-values.ts";
import { objectOf } from "./cases.ts";
import { describeType, listed, refuseRepeats } from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { present } from "./presence.ts";

/** One rule for each key, so that a refusal names the missing one. */
export function requiredKeys(keys: string[], subject: Subject): Translation {
  const { schema } = subject;
  const entry = schema.type === "object" ? childSchema(schema, { kind: "values" }) : undefined;
  if (!entry) {
    const hint = schema.properties && "For the fields of an object, a patch can append to its required.";
    throw new UnfitRuleError([], `this rule is for a map, but that is ${describeType(schema)}`, hint);
  }
  if (!isTyped(entry)) {
    throw new UnfitRuleError([], "CEL cannot see a map whose values have no type", "Give them one by a patch.");
  }
  refuseRepeats(keys);
  const mapOf = (some: readonly string[]): Json => objectOf(some.map((key) => [key, valueOfType(entry, 1)]));
  return present(subject, {
    clauses: keys.map((key) => ({
      template: "required-key",
      values: { key: quoteString(key) },
      message: `the key ${quoteString(key)} must be set`,
      reason: "FieldValueRequired",
    })),
    reads: [[]],
    values: [keys, ...keys.map((key) => keys.filter((other) => other !== key)), []].map(mapOf),
    holds: (map) => keys.every((key) => valueAt(map, [key]) !== undefined),
    wanted: `the ${keys.length > 1 ? "keys" : "key"} ${listed(keys.map(quoteString), "and")}`,
  });
}
