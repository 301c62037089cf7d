import type { ClusterOptions, Validator } from "../../admission/index.ts";
import { validatorOf } from "../../cluster/judge.ts";
import type { PolicySet } from "../../cluster/policies/set.ts";
import { requireLists } from "../../common/arguments.ts";
import { outlineGap } from "../../crd/outline.ts";
import type { Crd } from "../../crd/types.ts";
import { crdValuesOf } from "../../crossplane/derive.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { aboutObjectsOf, policiesAmong, policyDiagnostics, policySetOf } from "../../workspace/policies.ts";

/** A verdict has no room for a warning, so a policy that would not be run is thrown. */
function policiesIn(objects: readonly unknown[], kubernetes: Kubernetes): PolicySet | undefined {
  const { documents, others } = policiesAmong(objects);
  if (documents.length === 0) return undefined;
  const crds = others.filter((one): one is Crd => !outlineGap(one));
  const set = policySetOf(aboutObjectsOf(crds, documents), crds, kubernetes);
  const [fault] = set ? policyDiagnostics(set) : [];
  if (!fault) return set;
  const { object, field, message } = fault;
  throw new RangeError([`${object?.kind} ${object?.name}`, field, message].filter(Boolean).join(": "));
}

/**
 * Judges objects as an API server with these CRDs would. An XRD stands for the CRDs that Crossplane derives, and the
 * ValidatingAdmissionPolicies among them are run.
 */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  requireLists({ crds });
  return validatorOf(crds.flatMap(crdValuesOf), options, policiesIn);
}
