import { requireLists } from "../../common/arguments.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import { cloneJson, stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { reportProgress } from "../../common/progress.ts";
import { versionOption } from "../../config/kubernetes.ts";
import { isXrd, outlineGap } from "../../crd/outline.ts";
import type { Crd } from "../../crd/types.ts";
import { crdValuesOf } from "../../crossplane/derive.ts";
import type { ClusterOptions, Kubernetes } from "../../kube/versions.ts";
import { lintPolicies } from "../../lint/policies/index.ts";
import { apiVersionError } from "../../workspace/crds.ts";
import { clashErrors, installDiagnostics, type Silences } from "../../workspace/install-check.ts";
import { lintWarnings } from "../../workspace/lint-warnings.ts";
import { policiesAmong, policyDiagnostics, policySetOf } from "../../workspace/policies.ts";

/** Whether a document has the group, kind and versions that every check relies on. */
export function isOutlined<T extends Located<unknown>>(crd: T): crd is T & Located<Crd> {
  return !outlineGap(crd.value);
}

function ofOneCrd(crd: Located<unknown>, kubernetes: Kubernetes, silencer: Silences): Diagnostic[] {
  reportProgress(`Checking ${stringAt(crd.value, ["metadata", "name"]) ?? "a CRD"}`);
  const wrongVersion = apiVersionError(crd);
  if (wrongVersion) return [wrongVersion];
  const warnings = isOutlined(crd) ? lintWarnings(crd, silencer, kubernetes) : [];
  return [...installDiagnostics(crd, kubernetes, silencer, { isStrict: true }), ...warnings].sort(
    (a, b) => (a.line ?? 0) - (b.line ?? 0),
  );
}

/** A project's CRDs are installed in one way, so the first that is too large for kubectl speaks for the others. */
function withOneSizeWarning(crds: readonly Located<unknown>[], found: readonly Diagnostic[][]): Diagnostic[] {
  const isOfSize = ({ code }: Diagnostic): boolean => code === "too-large-for-apply";
  const [first, ...rest] = found.flat().filter(isOfSize);
  const others = crds.filter((_, index) => found[index]?.some(isOfSize)).slice(1);
  const names = others.map(({ value }) => stringAt(value, ["metadata", "name"])).join(", ");
  return found.flat().flatMap((one) => {
    if (one === first && names)
      return { ...one, message: `${one.message}; so ${others.length > 1 ? "are" : "is"} ${names}` };
    return rest.includes(one) ? [] : one;
  });
}

export function lintLocated(
  crds: readonly Located<unknown>[],
  kubernetes: Kubernetes,
  silencer: Silences,
): Diagnostic[] {
  return [
    ...withOneSizeWarning(
      crds,
      crds.map((crd) => ofOneCrd(crd, kubernetes, silencer)),
    ),
    ...clashErrors(crds.filter(isOutlined), silencer),
  ];
}

function ofPolicies(
  documents: readonly Located[],
  crds: readonly Located<Crd>[],
  kubernetes: Kubernetes,
): Diagnostic[] {
  const installed = documents.length > 0 ? crds.flatMap(({ value }) => crdValuesOf(value)) : [];
  const set = policySetOf(documents, installed, kubernetes);
  const found = set ? [...policyDiagnostics(set), ...lintPolicies(set.policies, set.crds, kubernetes)] : [];
  return found.map(({ about: _forIgnore, ...diagnostic }) => diagnostic);
}

/** What `crdsmith lint` says of these CRDs and policies. Each diagnostic names its subject in `object`. */
export function lintCrds(crds: readonly unknown[], options: ClusterOptions = {}): { diagnostics: Diagnostic[] } {
  requireLists({ crds });
  const { kubernetes, diagnostics: warnings } = versionOption(options);
  const { documents, others } = policiesAmong(crds);
  const located = others.map((crd) => {
    const object = {
      kind: isXrd(crd) ? "CompositeResourceDefinition" : "CustomResourceDefinition",
      name: stringAt(crd, ["metadata", "name"]),
    };
    // The copy leaves out keys that are set to undefined, as JSON does.
    return { value: cloneJson(crd), locate: () => ({ file: undefined, object }) };
  });
  const diagnostics = [
    ...warnings,
    ...lintLocated(located, kubernetes, { silences: () => false }),
    ...ofPolicies(documents, located.filter(isOutlined), kubernetes),
  ];
  return { diagnostics: diagnostics.map(({ brief: _forText, file: _none, ...diagnostic }) => diagnostic) };
}
