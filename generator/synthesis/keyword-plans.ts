import { judgeValue } from "../admission/index.ts";
import { NO_CLUES } from "../analysis/clues.ts";
import type { JsonPath } from "../common/json.ts";
import type { Structural } from "../crd/structural.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { absent, type FieldGoal, type Plan, type PlanCombiner, present } from "./field-goals.ts";

const SCALAR_KEYWORDS = ["enum", "pattern", "format", "minLength", "maxLength", "minimum", "maximum", "multipleOf"];
const SIZE_KEYWORDS = ["minItems", "maxItems", "minProperties", "maxProperties"];

/** The value meets, or misses, the keywords that a schema has for the value itself. */
function keywordGoal(
  schema: Structural,
  truth: boolean,
  path: JsonPath,
  options: VersionOptions,
): FieldGoal | undefined {
  const entries = Object.entries(schema.schema).filter(([key]) => [...SCALAR_KEYWORDS, ...SIZE_KEYWORDS].includes(key));
  if (entries.length === 0) return undefined;
  const probe = { ...Object.fromEntries(entries), "x-kubernetes-preserve-unknown-fields": true };
  const values = [...schema.enum, ...entries.flatMap(([, value]) => (typeof value === "number" ? value : []))];
  return {
    path,
    presence: true,
    holds: (value) => value !== undefined && (judgeValue(probe, value, options).length === 0) === truth,
    clues: () => ({
      ...NO_CLUES,
      values,
      patterns: schema.pattern ? [schema.pattern] : [],
      functions: [schema.format],
    }),
  };
}

/** Plans that make the value at a place match, or not match, one of the schemas inside `oneOf` and its like. */
function branchPlans(
  branch: Structural,
  truth: boolean,
  path: JsonPath,
  combiner: PlanCombiner,
  options: VersionOptions,
): Plan[] {
  const own = keywordGoal(branch, truth, path, options);
  const required = branch.required.map((name) => combiner.only((truth ? present : absent)([...path, name])));
  const fields = Array.from(branch.properties, ([name, child]) => {
    const field = [...path, name];
    const plans = branchPlans(child, truth, field, combiner, options);
    return truth
      ? combiner.either([combiner.only(absent(field)), plans])
      : combiner.both([combiner.only(present(field)), plans]);
  });
  const goals = [
    ...(own ? [combiner.only(own)] : []),
    ...required,
    ...fields,
    combinationPlans(branch, truth, path, combiner, options),
  ];
  return truth ? combiner.both(goals) : combiner.either(goals);
}

/** Plans that make a node's `allOf`, `anyOf`, `oneOf` and `not` all hold, or one of them fail. */
export function combinationPlans(
  node: Structural,
  truth: boolean,
  path: JsonPath,
  combiner: PlanCombiner,
  options: VersionOptions,
): Plan[] {
  const plans =
    (wanted: boolean) =>
    (branch: Structural): Plan[] =>
      branchPlans(branch, wanted, path, combiner, options);
  const goals = node.allOf.map(plans(truth));
  if (node.not) goals.push(plans(!truth)(node.not));
  if (node.anyOf.length > 0) {
    goals.push(truth ? combiner.either(node.anyOf.map(plans(true))) : combiner.both(node.anyOf.map(plans(false))));
  }
  if (node.oneOf.length > 0) {
    const [matches, misses] = [node.oneOf.map(plans(true)), node.oneOf.map(plans(false))];
    const alone = matches.map((match, index) => combiner.both([match, ...misses.toSpliced(index, 1)]));
    const pairs = matches.slice(1).map((match, index) => combiner.both([matches[index] as Plan[], match]));
    goals.push(combiner.either(truth ? alone : [combiner.both(misses), ...pairs]));
  }
  return truth ? combiner.both(goals) : combiner.either(goals);
}
