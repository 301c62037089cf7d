import { quoteString } from "../../cel/print.ts";
import { type Json, stringAt, valueAt } from "../../common/json.ts";
import { labelValueError } from "../../config/label-syntax.ts";
import { childSchema } from "../../crd/path.ts";
import { isTypedFormat } from "../../crd/walk.ts";
import { describeType, type Field, fieldsOf, listed, pathsOf, REQUIREMENT, refuseRepeats } from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { present } from "./presence.ts";

function requirementFields({ schema, path }: Subject): Field[] {
  const items = schema.type === "array" ? childSchema(schema, { kind: "items" }) : undefined;
  const { key, operator, values } = items?.properties ?? {};
  const texts = [key, operator, values?.type === "array" ? values.items : undefined];
  if (items && texts.every((text) => text?.type === "string" && !isTypedFormat(text.format))) {
    return fieldsOf({ schema: items, path, hasStatusSubresource: false }, REQUIREMENT);
  }
  const found = items ? "its items lack a key, an operator or a list of values" : `that is ${describeType(schema)}`;
  throw new UnfitRuleError([], `this rule is for a list of node requirements, but ${found}`);
}

function checkAllowed(key: string, allowed: readonly string[]): void {
  refuseRepeats(allowed, [key]);
  for (const [index, value] of allowed.entries()) {
    const fault = labelValueError(value);
    if (fault) throw new UnfitRuleError([key, index], fault);
  }
}

/** An `In` with no values does not count: Karpenter reads it as `DoesNotExist`. */
function confines(requirement: Json, key: string, allowed: readonly string[]): boolean {
  const values = valueAt(requirement, ["values"]);
  if (stringAt(requirement, ["key"]) !== key || stringAt(requirement, ["operator"]) !== "In") return false;
  return Array.isArray(values) && values.length > 0 && values.every((value) => allowed.includes(value as string));
}

/** What may stand where a key's requirement should. */
function variantsOf(key: string, allowed: readonly string[]): Json[][] {
  const good = { key, operator: "In", values: allowed.slice(0, 1) };
  const stranger = `${allowed.join("")}x`;
  const others = [
    ...[[...allowed], [...allowed, stranger], []].map((values) => ({ ...good, values })),
    { ...good, key: `${key}x` },
    { ...good, operator: "NotIn" },
    ...REQUIREMENT.map((name) => Object.fromEntries(Object.entries(good).filter(([field]) => field !== name))),
  ];
  return [[good], [], ...others.map((one) => [one]), ...others.map((one) => [one, good])];
}

/** One rule for each key. Requirements narrow each other, so one that confines a key is enough. */
export function confinedTo(written: Record<string, string[]>, subject: Subject): Translation {
  const fields = requirementFields(subject);
  const nullable = subject.schema.items?.nullable === true;
  const entries = Object.entries(written);
  for (const [key, allowed] of entries) checkAllowed(key, allowed);
  const lists = entries.flatMap(([key, allowed]) => {
    const rest = entries.flatMap(([other, values]) => (other === key ? [] : (variantsOf(other, values)[0] as Json[])));
    return variantsOf(key, allowed).map((variant) => [...rest, ...variant]);
  });
  return present(subject, {
    clauses: entries.map(([key, allowed]) => ({
      template: "confined-to",
      values: { key: quoteString(key), allowed: allowed.map(quoteString).join(", "), nullable },
      message: `${quoteString(key)} must have an In requirement with no value other than ${listed(allowed.map(quoteString), "or")}`,
    })),
    reads: pathsOf(fields).map((path) => [{ kind: "items" }, ...path]),
    values: [...lists, ...(nullable ? lists.map((list) => [null, ...list]) : [])],
    holds: (list) => entries.every(([key, allowed]) => (list as Json[]).some((one) => confines(one, key, allowed))),
    wanted: `an In requirement for ${listed(Object.keys(written).map(quoteString), "and")}`,
  });
}
