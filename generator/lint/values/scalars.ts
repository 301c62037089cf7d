import { judgeValue } from "../../admission/index.ts";
import type { LocatedCause } from "../../admission/types.ts";
import { type Json, stringifyJson } from "../../common/json.ts";
import { truncate } from "../../common/wording.ts";
import type { Structural } from "../../crd/structural.ts";
import type { Schema } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { integerRange } from "./bounds.ts";
import type { Facets } from "./facets.ts";

const MAX_INTEGERS = 32;
const NARROWING = [
  "pattern",
  "format",
  "minLength",
  "maxLength",
  "minimum",
  "maximum",
  "multipleOf",
  "anyOf",
  "oneOf",
  "not",
];

/** All the values that a scalar node could have, where they are few. */
export function fewValues(facets: Facets): readonly Json[] | undefined {
  const [node] = facets;
  if (!isScalarNode(node) || (node.type === "" && !node.intOrString)) return undefined;
  const listed = facets.find((facet) => facet.enum.length > 0)?.enum.filter((value) => value !== null);
  if (listed) return listed;
  if (node.type === "boolean") return [true, false];
  if (node.type !== "integer") return undefined;
  const { least, most } = integerRange(facets);
  return most - least < MAX_INTEGERS
    ? Array.from({ length: most - least + 1 }, (_, index) => least + index)
    : undefined;
}

function keywordsOf({ schema }: Structural): Schema {
  const { "x-kubernetes-validations": _, ...keywords } = schema;
  return keywords;
}

/** Why the keywords refuse each of the few values that they list, if they do. */
export function whyNoneListed(facets: Facets, kubernetes: Kubernetes): string | undefined {
  const [node] = facets;
  if (facets.length === 1 && !NARROWING.some((keyword) => keyword in node.schema)) return undefined;
  const listed = facets.some((facet) => facet.enum.length > 0) ? fewValues(facets) : undefined;
  if (!listed?.length) return undefined;
  const schemas = facets.map(keywordsOf);
  const causesOf = (value: Json): LocatedCause[] =>
    schemas.flatMap((schema) => judgeValue(schema, value, { kubernetes }));
  if (listed.some((value) => causesOf(value).length === 0)) return undefined;
  const show = (values: readonly Json[]): string => truncate(values.map((one) => stringifyJson(one)).join(", "), 100);
  const enums = facets.map((facet) => facet.enum).filter(({ length }) => length > 0);
  return listed.some((value) => enums.every((values) => values.includes(value)))
    ? `the other keywords refuse each value of the enum: ${show(listed)}`
    : `no value is in each of the enums ${enums.map((values) => `[${show(values)}]`).join(" and ")}`;
}
