import * as z from "zod/mini";
import type { JsonPath } from "../common/json.ts";
import { type PathPattern, parsePathPattern, parseSchemaPath } from "../crd/path.ts";
import type { ValidationRule } from "../crd/types.ts";
import { entryEnforcer } from "./enforcement.ts";
import { labelKeyError } from "./label-syntax.ts";
import type { ConfigReader } from "./reader.ts";
import { readSelection, type Selection, selectionShape } from "./selection.ts";
import { described, name, oneOrMany, optional, replace, schemaPath } from "./shape-parts.ts";

const fields = (description: string): z.ZodMiniArray<typeof name> =>
  described(z.array(name).check(z.minLength(1)), description);

const namedShape = z.lazy(() =>
  z.object({
    immutable: described(
      z.union([z.literal(true), z.literal("onceSet")]),
      "No update changes, adds or removes the field. With onceSet, one may add it.",
    ),
    exactlyOneOf: fields("Exactly one of these fields is set."),
    atMostOneOf: fields("At most one of these fields is set."),
    atLeastOneOf: fields("At least one of these fields is set."),
    requires: described(
      z.record(name, fields("The fields that it needs.")),
      "If a field is set, so are those it lists.",
    ),
    union: described(
      z.strictObject({ discriminator: name, members: z.record(z.string(), name) }),
      "Each member is set if, and only if, the discriminator has its value.",
    ),
    ordered: fields("Of every two of these fields or paths that are set, the earlier is not the greater."),
    uniqueBy: fields("No two items of the list agree in all these fields."),
    neverDecreases: described(z.literal(true), "No update lowers or removes the field."),
    refersTo: described(name, "The string equals one of the values at this path, such as spec.backends[].name."),
    requiredKeys: fields("The map is there, with these keys."),
    confinedTo: described(
      z.record(name, described(z.array(z.string()).check(z.minLength(1)), "The values that it may have.")),
      "The list of node requirements is there, and for each key has an In requirement with no other value.",
    ),
  }),
);

/** The keys that stand in place of `rule`, each with what it takes. */
export type NamedRules = z.infer<typeof namedShape>;

export interface NamedRule<Name extends keyof NamedRules = keyof NamedRules> {
  name: Name;
  written: NamedRules[Name];
  options?: NamedOptions;
}

const optionsShape = {
  strict: optional(z.boolean(), "With ordered: no two are equal."),
  absent: optional(z.enum(["equal", "distinct"]), "With uniqueBy: whether two items that lack a field agree in it."),
};

export type NamedOptions = z.infer<z.ZodMiniObject<typeof optionsShape>>;

/** The rule that each option belongs to. */
const OPTION_OWNERS = { strict: "ordered", absent: "uniqueBy" } as const;

export const ruleShape = z.lazy(() =>
  z.strictObject({
    ...selectionShape,
    path: oneOrMany(schemaPath),
    rule: optional(name, "A CEL expression that must be true."),
    ...z.partial(namedShape._zod.innerType).shape,
    ...optionsShape,
    message: z.optional(name),
    messageExpression: z.optional(name),
    reason: z.optional(
      z.enum(["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"]),
    ),
    fieldPath: z.optional(name),
    optionalOldSelf: z.optional(z.boolean()),
    replace,
    enforcedBy: entryEnforcer,
  }),
);

type WrittenRule = z.infer<typeof ruleShape>;

export interface CustomRule extends Selection<PathPattern> {
  /** For a named rule, only what the entry gives in place of the defaults, such as a message. */
  rule: Partial<ValidationRule>;
  named: NamedRule | undefined;
  replace: boolean;
}

/** The order in which controller-gen writes a rule's fields. */
const RULE_FIELDS = ["fieldPath", "message", "messageExpression", "optionalOldSelf", "reason", "rule"] as const;

export function inUsualOrder<Rule extends Partial<ValidationRule>>(rule: Rule): Rule {
  const given = RULE_FIELDS.map((field) => [field, rule[field]] as const).filter(([, value]) => value !== undefined);
  // A `|` or `>` block ends with a line break that is no part of the rule.
  return Object.fromEntries(
    given.map(([key, value]) => [key, typeof value === "string" ? value.trim() : value]),
  ) as unknown as Rule;
}

/** The rules whose CEL may go on a node above their `path`. */
const MAY_STAND_ABOVE: ReadonlySet<keyof NamedRules> = new Set([
  "immutable",
  "neverDecreases",
  "refersTo",
  "requiredKeys",
  "confinedTo",
]);

function checkNamed(reader: ConfigReader, entry: WrittenRule, { name, written }: NamedRule, at: JsonPath): void {
  if (Array.isArray(written) && written.length < 2 && name !== "uniqueBy" && name !== "requiredKeys") {
    reader.fail("config", [...at, name], `"${name}" needs at least two fields`);
  }
  const mapping = entry.requires ?? entry.union?.members;
  if (mapping && Object.keys(mapping).length === 0) reader.fail("config", [...at, name], `"${name}" names no field`);
  reader.paths(entry.refersTo, [...at, name], parseSchemaPath);
  const keys = Object.keys(entry.confinedTo ?? {});
  if (entry.confinedTo && keys.length === 0) reader.fail("config", [...at, name], `"${name}" names no key`);
  for (const key of keys) {
    const fault = labelKeyError(key);
    if (fault) reader.fail("malformed-label", [...at, name, key], fault);
  }
  // These two are read from the rule's node.
  const relative = MAY_STAND_ABOVE.has(name) ? (["fieldPath", "messageExpression"] as const) : [];
  for (const key of ["optionalOldSelf", ...relative] as const) {
    if (entry[key] !== undefined) reader.fail("config", [...at, key], `"${key}" cannot go with "${name}"`);
  }
}

function readNamed(reader: ConfigReader, entry: WrittenRule, at: JsonPath): NamedRule | undefined {
  const names = Object.keys(namedShape._zod.innerType.shape) as (keyof NamedRules)[];
  const [name, second] = (["rule", ...names] as const).filter((key) => entry[key] !== undefined);
  if (!name) reader.fail("config", at, `a rule needs "rule", or in its place one of ${names.join(", ")}`);
  if (second)
    reader.fail("config", [...at, second], `"${second}" cannot go with "${name}"`, "Give each its own entry.");
  for (const [option, owner] of Object.entries(OPTION_OWNERS)) {
    if (option in entry && entry[owner] === undefined)
      reader.fail("config", [...at, option], `"${option}" goes only with "${owner}"`);
  }
  if (!name || name === "rule") return undefined;
  const named = { name, written: entry[name], options: { strict: entry.strict, absent: entry.absent } } as NamedRule;
  checkNamed(reader, entry, named, at);
  return named;
}

export function readRules(reader: ConfigReader, written: WrittenRule[] = []): CustomRule[] {
  return written.map((entry, index) => {
    const at = ["rules", index];
    return {
      ...readSelection(entry, reader.paths(entry.path, [...at, "path"], parsePathPattern), at),
      rule: inUsualOrder(entry as Partial<ValidationRule>),
      named: readNamed(reader, entry, at),
      replace: entry.replace ?? false,
    };
  });
}
