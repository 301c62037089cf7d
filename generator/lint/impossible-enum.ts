import { judgeValue } from "../admission/index.ts";
import { stringifyJson } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import type { NodeSite } from "../crd/sites.ts";
import type { LintCheck, LintWarning } from "./check.ts";
import { keywordMarker } from "./markers.ts";

const TYPES = ["string", "integer", "number", "boolean", "array", "object"];

function warnings({ node, path, at }: NodeSite): LintWarning[] {
  if (node.enum.length === 0 || !(node.intOrString || TYPES.includes(node.type))) return [];
  const typeAlone = node.intOrString ? { "x-kubernetes-int-or-string": true } : { type: node.type };
  const values = node.enum.filter((value) => value !== null);
  const isText = node.type === "string" && values.every((value) => typeof value === "string");
  const unfit = isText ? [] : values.filter((value) => judgeValue(typeAlone, value).length > 0);
  if (unfit.length === 0) return [];
  const listed = truncate(unfit.map((value) => stringifyJson(value)).join(", "), 100);
  const type = node.intOrString ? "int-or-string" : node.type;
  const message =
    unfit.length === values.length
      ? `no value can pass: the type is ${type}, and the enum lists ${listed}`
      : `the enum lists ${listed}, which can never pass, since the type is ${type}`;
  const cures = { array: "Move the enum under items.", string: "Put the values in quotes." };
  const hint = cures[type as keyof typeof cures] ?? "Correct the type, or the values.";
  const marker = type === "array" ? keywordMarker([...path, { kind: "items" }], "enum", values) : undefined;
  return [{ message, path: [...at, "enum"], hint, marker }];
}

export const impossibleEnum: LintCheck = {
  code: "impossible-enum",
  run: ({ nodes }) => nodes.flatMap(warnings),
};
