import { judgeValue } from "../admission/index.ts";
import type { RuleOutcome } from "../admission/types.ts";
import type { Write } from "../config/rule-origin.ts";
import type { Schema } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";

export type Result = RuleOutcome["result"];

export const VERBS: Readonly<Record<Result, string>> = {
  passed: "allows",
  failed: "refuses",
  errored: "ends in an error on",
};

/** The worst result of a schema's rules on a write; none if no rule ran. One that is ratcheted has passed. */
export function worstResult(schema: Schema, { value, old }: Write, kubernetes: Kubernetes): Result | undefined {
  let worst: Result | undefined;
  const onRule = ({ result }: RuleOutcome): void => {
    if (worst !== "errored" && (result !== "passed" || !worst)) worst = result;
  };
  const causes = judgeValue(schema, value, { kubernetes, old, onRule });
  return worst === "failed" && !causes.some(({ rule }) => rule) ? "passed" : worst;
}
