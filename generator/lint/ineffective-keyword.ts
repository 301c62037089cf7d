import { getOwn, valueAt } from "../common/json.ts";
import type { NodeSite } from "../crd/sites.ts";
import type { LintCheck, LintWarning } from "./check.ts";
import { keywordMarker } from "./markers.ts";

const NUMBERS = ["integer", "number"];
const TYPES_FOR: Readonly<Record<string, readonly string[]>> = {
  minLength: ["string"],
  maxLength: ["string"],
  pattern: ["string"],
  format: ["string", ...NUMBERS],
  minimum: NUMBERS,
  maximum: NUMBERS,
  multipleOf: NUMBERS,
  minItems: ["array"],
  maxItems: ["array"],
  items: ["array"],
  minProperties: ["object"],
  maxProperties: ["object"],
  required: ["object"],
  properties: ["object"],
  additionalProperties: ["object"],
};
const SIZE_SUFFIX = new Map([
  ["string", "Length"],
  ["array", "Items"],
  ["object", "Properties"],
]);
const KNOWN_TYPES = new Set(["boolean", ...Object.values(TYPES_FOR).flat()]);

function cureOf({ node, path }: NodeSite, keyword: string): Partial<LintWarning> {
  const [, bound] = /^(min|max)/.exec(keyword) ?? [];
  const suffix = SIZE_SUFFIX.get(node.type);
  const inner = node.items ?? node.values;
  const isForInner = inner !== undefined && TYPES_FOR[keyword]?.includes(inner.type);
  const cures = [
    ...(isForInner ? [`move it under ${node.items ? "items" : "additionalProperties"}`] : []),
    ...(bound && suffix ? [`use ${bound}${suffix}`] : []),
  ];
  const value = valueAt(node.schema, [keyword]);
  const markers =
    typeof value === "object"
      ? []
      : [
          ...(isForInner ? [keywordMarker([...path, { kind: node.items ? "items" : "values" }], keyword, value)] : []),
          ...(bound && suffix ? [keywordMarker(path, `${bound}${suffix}`, value)] : []),
        ];
  const hint = cures.length > 0 ? `To give it an effect, ${cures.join(" or ")}.` : "Remove it.";
  return { hint, marker: markers.join(", or ") };
}

function warnings(site: NodeSite): LintWarning[] {
  const { node, at } = site;
  const own = node.intOrString ? ["integer", "string"] : [node.type];
  if (!own.every((type) => KNOWN_TYPES.has(type))) return [];
  return Object.keys(node.schema)
    .filter((keyword) => getOwn(TYPES_FOR, keyword)?.some((type) => own.includes(type)) === false)
    .map((keyword) => ({
      message: `${keyword} has no effect on a value of type ${own.join(" or ")}`,
      path: [...at, keyword],
      ...cureOf(site, keyword),
    }));
}

export const ineffectiveKeyword: LintCheck = {
  code: "ineffective-keyword",
  run: ({ nodes }) => nodes.flatMap(warnings),
};
