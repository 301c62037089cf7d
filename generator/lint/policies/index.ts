import type { BoundPolicy } from "../../cluster/policies/source.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { topicOf } from "../../config/ignore.ts";
import type { CrdModel } from "../../crd/model.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { blockedDeletions } from "./deletion.ts";
import { unguardedFields, unknownFields } from "./fields.ts";
import { bypasses, matchesNothing } from "./reach.ts";
import { PolicySubject } from "./subject.ts";

/** What is suspect in policies, given the CRDs that they match. Each warning is about those CRDs. */
export function lintPolicies(
  policies: readonly BoundPolicy[],
  crds: readonly CrdModel[],
  kubernetes: Kubernetes,
): Diagnostic[] {
  return policies.flatMap((policy) => {
    const subject = new PolicySubject(policy, crds, kubernetes);
    const about = [...new Set(subject.matches.map(({ version }) => version.crd))].map((crd) => topicOf(crd.document));
    return [
      ...matchesNothing(subject),
      ...bypasses(subject, policies),
      ...unknownFields(subject),
      ...unguardedFields(subject),
      ...blockedDeletions(subject),
    ].map(({ code, message, path, hint }) => warning(code, message, { ...policy.document?.locate(path), hint, about }));
  });
}
