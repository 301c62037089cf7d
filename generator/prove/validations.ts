import type { PolicyOutcome } from "../admission/types.ts";
import type { PolicySet } from "../cluster/policies/set.ts";
import type { Topic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { truncate } from "../common/wording.ts";
import { topicOf } from "../config/ignore.ts";
import { CrdModel } from "../crd/model.ts";
import { samePath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";

/** A validation of a policy, and what the fixtures made of it. */
export interface CoveredValidation {
  name: string;
  document: Located;
  path: JsonPath;
  /** The CRDs that its policy matches. */
  about: Topic[];
  passes: number;
  failures: number;
}

/** Those of the policies that a fixture of these CRDs can reach. None can delete. */
export function validationsOf(policies: PolicySet | undefined, crds: readonly Crd[]): CoveredValidation[] {
  if (!policies) return [];
  const reached = crds.map((crd) => ({ crd, on: policies.on(new CrdModel(crd)) }));
  return policies.policies.flatMap((policy) => {
    const { name, spec, document } = policy;
    const about = reached.flatMap(({ crd, on }) => (on.includes(policy) ? topicOf(crd) : []));
    if (!document || about.length === 0) return [];
    return (spec.validations ?? []).map(({ message, expression }, index) => ({
      name: `the validation ${JSON.stringify(truncate((message ?? expression).trim(), 80))} of the policy ${name}`,
      ...{ document, path: ["spec", "validations", index, "expression"], about, passes: 0, failures: 0 },
    }));
  });
}

export function recordOutcomes(validations: readonly CoveredValidation[], outcomes: readonly PolicyOutcome[]): void {
  for (const { document, path, result } of outcomes) {
    const covered = validations.find((one) => one.document === document && samePath(one.path, path));
    if (covered && result === "passed") covered.passes++;
    if (covered && result === "failed") covered.failures++;
  }
}
