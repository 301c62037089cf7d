import { type Diagnostic, error, warning } from "../../common/diagnostic.ts";
import { stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { didYouMean } from "../../common/nearest.ts";
import { splitApiVersion, subjectOf } from "../../crd/kinds.ts";
import { isOneSlipFrom } from "../../crd/lookup.ts";
import type { BuiltInKinds, BuiltInType } from "../../kube/built-in-kinds.ts";
import { compareVersions } from "../../kube/version-order.ts";

/** Tools and components keep their settings in files that look like manifests. "builtin" is kustomize's. */
const SETTINGS_GROUP = /^builtin$|(?:^|\.)(?:config|audit|kubeadm)\.k8s\.io$/;
/** No server has these groups. A CRD that is loaded for one still judges. */
const TOOLS = `apiserver.k8s.io backstage.io chainsaw.kyverno.io cli.kyverno.io ctlptl.dev eksctl.io
  k0sctl.k0sproject.io k3d.io kind.x-k8s.io kpt.dev kubeone.k8c.io kuttl.dev meta.dev.upbound.io meta.pkg.crossplane.io
  node.eks.aws score.dev skaffold test.gatekeeper.sh`.split(/\s+/);

/** Whether a document is for a program other than the API server, as a kustomization or a kubeconfig is. */
export function isSettings({ group, kind }: { group: string; kind: string }): boolean {
  return SETTINGS_GROUP.test(group) || TOOLS.includes(group) || (group === "v1" && kind === "Config");
}

/** For a name that the table lacks, and that a newer cluster may have. */
export function pastTableWarning(kinds: BuiltInKinds, what: string, details: Partial<Diagnostic>): Diagnostic {
  const message = `${what} is not checked: Kubernetes 1.${kinds.minor} lacks it, and later built-in kinds are not known`;
  return warning("unchecked-built-in", message, details);
}

/** The version to write in place of another: the most stable, and in the same group if there is one. */
function successorOf(kinds: BuiltInKinds, kind: string, group: string): string | undefined {
  const versionOf = ({ apiVersion }: BuiltInType): string => splitApiVersion(apiVersion)[1] || apiVersion;
  return kinds
    .named(kind)
    .filter((type) => kinds.isServed(type))
    .sort(
      (a, b) => Number(b.group === group) - Number(a.group === group) || compareVersions(versionOf(a), versionOf(b)),
    )
    .at(0)?.apiVersion;
}

/** For a built-in kind under an `apiVersion` that does not serve it. `listed` is there if another release does. */
function versionDiagnostic(
  kinds: BuiltInKinds,
  manifest: Located,
  apiVersion: string,
  listed?: BuiltInType,
): Diagnostic {
  const { group, kind } = subjectOf(manifest.value);
  const details = { ...manifest.locate(["apiVersion"]), field: "apiVersion" };
  const isOwnGroup = kinds.has({ group, kind });
  const successor = successorOf(kinds, kind, group);
  // An API that is stable gets no new versions but higher ones.
  const mayBeNew =
    !successor || /alpha|beta/.test(successor) || compareVersions(splitApiVersion(apiVersion)[1], "v1") < 0;
  if (kinds.isPastTable && !listed && isOwnGroup && mayBeNew)
    return pastTableWarning(kinds, `${apiVersion} ${kind}`, details);
  let fault = `Kubernetes has no ${kind} in ${JSON.stringify(apiVersion)}`;
  let advice = successor ? `; use ${successor}` : "";
  if (listed && listed.last < kinds.minor) {
    fault = `${apiVersion} ${kind} was removed in Kubernetes 1.${listed.last + 1}`;
    advice ||= kind === "PodSecurityPolicy" ? "; use Pod Security Admission" : ", and has no successor";
  } else if (listed) fault = `${apiVersion} ${kind} needs Kubernetes 1.${listed.first}, not 1.${kinds.minor}`;
  return error(isOwnGroup ? "unknown-version" : "unknown-group", fault + advice, details);
}

function kindDiagnostic(kinds: BuiltInKinds, manifest: Located): Diagnostic {
  const { group, kind } = subjectOf(manifest.value);
  const details = { ...manifest.locate(["kind"]), field: "kind" };
  const served = kinds.served();
  const siblings = served.filter((type) => type.group === group).map((type) => type.kind);
  if (kinds.isPastTable && !siblings.some((sibling) => isOneSlipFrom(kind, sibling)))
    return pastTableWarning(kinds, `the kind ${JSON.stringify(kind)}`, details);
  const near = served.map((type) => type.kind).filter((other) => isOneSlipFrom(kind, other));
  const guess = didYouMean(kind, near) || didYouMean(kind, siblings);
  const message = `Kubernetes has no kind ${JSON.stringify(kind)} in ${group}${guess}`;
  const hint = guess ? undefined : "Correct the kind or add its CRD. To skip it, `ignore` this code for the kind.";
  return error("unknown-kind", message, { ...details, hint });
}

/** A manifest's built-in type, or why the cluster has none such. Undefined for what a CRD may define. */
export function builtInTypeOf(kinds: BuiltInKinds, manifest: Located): BuiltInType | Diagnostic | undefined {
  const { group, kind } = subjectOf(manifest.value);
  // "/v1" names the core group too.
  const apiVersion = stringAt(manifest.value, ["apiVersion"])?.replace(/^\/v1$/, "v1") ?? "";
  const namesakes = kinds.named(kind);
  const listed = namesakes.find((type) => type.apiVersion === apiVersion);
  if (listed && kinds.isServed(listed)) return listed;
  if (kinds.isLaterGroup(group))
    return pastTableWarning(kinds, `${apiVersion} ${kind}`, { ...manifest.locate(["kind"]), field: "kind" });
  const isBuiltInGroup = kinds.hasGroup(group);
  if (namesakes.length === 0) return isBuiltInGroup ? kindDiagnostic(kinds, manifest) : undefined;
  // The group of a CRD has a dot.
  const isMeant = isBuiltInGroup || !group.includes(".") || namesakes.some((type) => isOneSlipFrom(group, type.group));
  return isMeant ? versionDiagnostic(kinds, manifest, apiVersion, listed) : undefined;
}
