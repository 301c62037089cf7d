import { expect, test } from "vitest";
import { createJudge } from "../../generator/cluster/judge.ts";
import { BINDING_TYPE, POLICY_TYPE } from "../../generator/cluster/policies/spec.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { policySetOf } from "../../generator/workspace/policies.ts";
import { ownRules } from "../enforce/subjects.ts";
import { readSuites } from "../support/suites.ts";

const NAMED = { metadata: { name: "rules" } };
const BINDING = { ...BINDING_TYPE, ...NAMED, spec: { policyName: "rules", validationActions: ["Deny"] } };

test.each(["cel", "schema", "karpenter", "gateway-api", "openshift"])(
  "a plain CRD with its rules as a policy gives the verdicts that were recorded for %s",
  (name) => {
    const kubernetes = new Kubernetes();
    const [differences, untranslated] = [[], []];
    let [compared, count] = [0, 0];
    for (const suite of readSuites(`../shared/corpus/${name}.jsonl`)) {
      if (suite.causes.length > 0) continue;
      const { plain, patched, spec, rules, failures } = ownRules(suite.crd, "1.34");
      untranslated.push(...failures);
      count += rules;
      if (!spec) continue;
      const documents = [{ ...POLICY_TYPE, ...NAMED, spec }, BINDING].map((value) => ({ value, locate: () => ({}) }));
      const byPolicy = createJudge([plain], { kubernetes, policies: policySetOf(documents, [plain], kubernetes) });
      const byCrd = createJudge([patched], { kubernetes });
      const bare = createJudge([plain], { kubernetes });
      // Of a stored value that is mistyped, or has a key twice, a policy says less than the CRD.
      const isMalformed = (old) => bare.judge(old).causes.some(({ reason }) => /TypeInvalid|Duplicate/.test(reason));
      for (const { object, old, subresource, causes, name: title } of suite.cases) {
        if (old && isMalformed(old)) continue;
        // The recording has the rules with no translation in it.
        const wanted = failures.length > 0 ? byCrd.judge(object, { old, subresource }).causes : causes;
        const found = byPolicy.judge(object, { old, subresource }).causes;
        compared++;
        if (found.length > 0 !== wanted.length > 0)
          differences.push(`${suite.name}: ${title}: ${(found[0] ?? wanted[0]).message}`);
      }
    }
    console.log(name, { rules: count, untranslated: untranslated.length, compared });
    expect(untranslated.length / count).toBeLessThan(0.05);
    expect(differences).toEqual([]);
  },
);
