import { NOTES } from "../../analysis/holding.ts";
import { compareText, isObject, type Json, stringifyJson, valueAt } from "../../common/json.ts";
import { documentPathOf, parseSchemaPath, schemaPathOf } from "../../crd/path.ts";
import { ruleName } from "../../crd/rules.ts";
import type { Crd, ValidationRule } from "../../crd/types.ts";
import type { Change, Sides } from "../../diff/types.ts";

type Value = Json | undefined;

/** The keywords that hold a user's data, in which any key counts. */
const DATA = ["default", "enum"];

/** With its keys in order, and without descriptions. `key` is what it stands under. */
function essenceOf(value: Json, key: unknown, isData = DATA.includes(String(key))): Json {
  if (Array.isArray(value)) return value.map((item) => essenceOf(item, "", isData));
  if (!isObject(value)) return value;
  const hasNames = isData || key === "properties";
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => hasNames || !NOTES.includes(name))
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, field]) => [name, hasNames ? essenceOf(field, "", isData) : essenceOf(field, name)]),
  );
}

function valuesOf(change: Change, { old, next }: Sides<Crd | undefined>): Value[] {
  const { at, check, message, version } = change;
  const indexIn = (crd: Crd | undefined): number => crd?.spec.versions.findIndex(({ name }) => name === version) ?? -1;
  const path = parseSchemaPath(change.path);
  const nodeIn = (crd: Crd | undefined, index = indexIn(crd)): Value => valueAt(crd, documentPathOf(index, path));
  const rulesIn = (crd: Crd | undefined): Json[] =>
    ([valueAt(nodeIn(crd), ["x-kubernetes-validations"]) ?? []].flat() as unknown as ValidationRule[])
      .filter((rule) => typeof rule?.rule === "string" && message.startsWith(ruleName(rule)))
      .map(({ rule, optionalOldSelf }) => [rule.trim(), optionalOldSelf === true]);
  const before = valueAt(old, at[1] === "versions" && at.length > 2 ? at.with(2, indexIn(old)) : at);
  const after = valueAt(next, at);
  switch (check) {
    case "crd":
    case "name-clash":
    case "names":
    case "required":
    case "selectable-fields":
    case "storage-version":
      return [];
    case "enum":
      return before && after ? [] : [before, after];
    case "fields":
      return [nodeIn(next)];
    case "rules":
      return change.key === undefined ? [rulesIn(old), rulesIn(next)] : [];
    case "stored-data":
      return [
        valueAt(
          nodeIn(
            next,
            next?.spec.versions.findIndex(({ storage }) => storage),
          ),
          ["default"],
        ),
      ];
    case "upgrade":
      return schemaPathOf(at) || change.code?.startsWith("policy-") ? [after] : [];
    case "version":
      // Of a version that clients lose there is no more to say.
      return after === false
        ? []
        : ["schema", "subresources", "selectableFields"].map((key) =>
            valueAt(next, ["spec", "versions", indexIn(next), key]),
          );
    default:
      return [before, after];
  }
}

/**
 * What sets a change apart from others of the same words, such as the CEL of a rule that goes by its message, or the
 * end of a long pattern. Nothing if its message tells all. An edit to any other part of the CRD leaves it as it is.
 */
export function substanceOf(change: Change, crds: Sides<Crd | undefined>): string | undefined {
  const values = valuesOf(change, crds).map((value) => value ?? null);
  // A type and a switch are told in words.
  const isTold = (value: Json): boolean =>
    value === null ||
    typeof value === "boolean" ||
    (typeof value === "string" && ["type", "list-type"].includes(change.check)) ||
    change.message.includes(stringifyJson(value));
  if (values.every(isTold)) return undefined;
  return stringifyJson(essenceOf(values, change.check === "fields" ? "" : change.at.at(-1)));
}
