import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { isObject, type JsonPath, jsonEquals, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { counted } from "../../common/wording.ts";
import { formatJsonPath, formatPath, schemaPathOf } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { RULES, rulesBeyond, siteOf } from "./survey.ts";

/** The places at which two values differ. Lists of different lengths differ as a whole. */
function differences(a: unknown, b: unknown, place: JsonPath = []): JsonPath[] {
  let steps: (string | number)[];
  if (isObject(a) && isObject(b)) steps = Object.keys({ ...a, ...b });
  else if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) steps = [...a.keys()];
  else return jsonEquals(a, b) ? [] : [place];
  return steps.flatMap((step) => differences(valueAt(a, [step]), valueAt(b, [step]), [...place, step]));
}

/** Says where a config does not give back a CRD, but for the rules of the nodes that are `explained` already. */
export function mismatchWarnings(
  given: Located<Crd>,
  generated: Located<Crd>,
  explained: ReadonlySet<string>,
): Diagnostic[] {
  const isRuleOf = (sites: ReadonlySet<string>, place: JsonPath): boolean =>
    place.includes(RULES) && sites.has(siteOf({ crd: given.value, path: schemaPathOf(place) ?? [] }));
  const places = differences(given.value, generated.value).filter((place) => !isRuleOf(explained, place));
  if (!places[0]) return [];
  const changed = new Set([...rulesBeyond(given, generated), ...rulesBeyond(generated, given)].map(siteOf));
  const serious = places.find((place) => !place.includes(RULES) || isRuleOf(changed, place));
  const place = serious ?? places[0];
  const node = schemaPathOf(place);
  const field = node ? formatPath(node) : formatJsonPath(place);
  const change = serious ? "with another value" : "with the same rules in another order or spacing";
  const more = places.length > 1 ? `, and at ${counted(places.length - 1, "more place")}` : "";
  const message = `\`generate\` will write ${given.value.metadata.name} ${change} here${more}`;
  return [warning("not-expressed", message, { ...given.locate(place), field })];
}
