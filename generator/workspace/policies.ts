import { refusalCauses } from "../admission/diagnostics.ts";
import { NAMESPACE_TYPE } from "../cluster/policies/kinds.ts";
import { namesResource } from "../cluster/policies/match.ts";
import { type PolicyFault, PolicySet } from "../cluster/policies/set.ts";
import { BINDING_TYPE, isAdmissionKind, POLICY_TYPE } from "../cluster/policies/spec.ts";
import { type Diagnostic, error, InputError, type Topic, warning } from "../common/diagnostic.ts";
import { readEach } from "../common/input-errors.ts";
import { cloneJson, type Json, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { topicOf } from "../config/ignore.ts";
import { subjectOf } from "../crd/kinds.ts";
import { manifestError } from "../crd/lookup.ts";
import { CrdModel } from "../crd/model.ts";
import { isCrdKind, isCrdOrXrd } from "../crd/outline.ts";
import type { Crd } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { parseSource, type SourceFile } from "../yaml/source.ts";
import type { Host } from "./host.ts";
import { displayName } from "./paths.ts";
import { findInputs, type Project } from "./project.ts";
import { readArguments, readText } from "./read.ts";

export const isPolicy = ({ value }: Located): boolean => isAdmissionKind(value, POLICY_TYPE.kind);
export const isPolicyOrBinding = ({ value }: Located): boolean =>
  isAdmissionKind(value, POLICY_TYPE.kind, BINDING_TYPE.kind);

export function documentsOf(sources: readonly Pick<SourceFile, "documents">[]): Located[] {
  return sources.flatMap(({ documents }) => manifestsOf(documents));
}

/** Parts the objects that the library was given: the policies, their bindings and what they read, from the others. */
export function policiesAmong(objects: readonly unknown[]): { documents: Located[]; others: unknown[] } {
  const policies = objects.filter((one) => isAdmissionKind(one, POLICY_TYPE.kind, BINDING_TYPE.kind));
  const parameters = policies.flatMap((one) => stringAt(one, ["spec", "paramKind", "kind"]) ?? []);
  const read = policies.length > 0 ? [NAMESPACE_TYPE.kind, "ConfigMap", ...parameters] : [];
  const isTheirs = (one: unknown): boolean =>
    policies.includes(one) || (!isCrdOrXrd(one) && read.includes(stringAt(one, ["kind"]) ?? ""));
  const documents = objects.filter(isTheirs).map((one) => {
    const object = { kind: stringAt(one, ["kind"]) ?? "", name: stringAt(one, ["metadata", "name"]) };
    return { value: cloneJson(one) as Json, locate: () => ({ file: undefined, object }) };
  });
  return { documents, others: objects.filter((one) => !isTheirs(one)) };
}

/** To pass over a policy with a slip in its kind, or a path that holds none, would let every manifest through. */
function requirePolicies(sources: readonly SourceFile[], lack: () => Diagnostic): Located[] {
  const documents = documentsOf(sources);
  const slips = documents.flatMap((document) => {
    if (isPolicyOrBinding(document)) return [];
    const { value, locate } = document;
    const isMeant = ["validations", "validationActions"].some((key) => Array.isArray(valueAt(value, ["spec", key])));
    if (!isMeant || !/admission/i.test(`${stringAt(value, ["apiVersion"])} ${stringAt(value, ["kind"])}`)) return [];
    const message = `this is neither a ${POLICY_TYPE.kind} nor a ${BINDING_TYPE.kind} of ${POLICY_TYPE.apiVersion}`;
    return manifestError(document) ?? error("policy-invalid", message, locate(["kind"]));
  });
  if (slips.length > 0) throw new InputError(...slips);
  if (sources.length > 0 && documents.length === 0) throw new InputError(lack());
  return documents;
}

/** The documents of the config's `policies`. Throws an `InputError`. */
export function configPolicies(project: Project | undefined): Located[] {
  if (!project?.config.policies.length) return [];
  const { host, config } = project;
  const sources = readEach(findInputs(project, config.policies), (path) =>
    parseSource(displayName(host, path), readText(host, path)),
  );
  return requirePolicies(sources, () => error("no-policies", "these files are empty", config.locate(["policies"])));
}

export function noPoliciesIn(patterns: readonly string[]): Diagnostic {
  return error("no-policies", `there is no ${POLICY_TYPE.kind} in ${patterns.join(", ")}`);
}

/** The documents of `--policies`. Throws an `InputError`. */
export async function namedPolicies(host: Host, patterns: readonly string[] = []): Promise<Located[]> {
  const sources = patterns.length > 0 ? await readArguments(host, patterns) : [];
  return requirePolicies(sources, () => noPoliciesIn(patterns));
}

/** Less the policies that name none of these CRDs' groups, and their bindings. That leaves out those on CRDs. */
export function aboutObjectsOf(crds: readonly Crd[], documents: readonly Located[]): Located[] {
  const groups: unknown[] = ["*", ...crds.map(({ spec }) => spec.group)];
  const isForeign = ({ value }: Located): boolean => {
    const rules = valueAt(value, ["spec", "matchConstraints", "resourceRules"]);
    const named = Array.isArray(rules) ? rules.flatMap((rule) => valueAt(rule, ["apiGroups"]) ?? []) : [];
    return named.length > 0 && !named.some((group) => groups.includes(group));
  };
  const foreign = documents.filter((one) => isPolicy(one) && isForeign(one));
  const nameOf = ({ value }: Located): string | undefined => stringAt(value, ["metadata", "name"]);
  const kept = new Set(documents.filter((one) => isPolicy(one) && !foreign.includes(one)).map(nameOf));
  const gone = new Set(foreign.map(nameOf).filter((name) => name !== undefined && !kept.has(name)));
  return documents.filter(
    (one) =>
      !foreign.includes(one) && !(isPolicyOrBinding(one) && gone.has(stringAt(one.value, ["spec", "policyName"]))),
  );
}

/** The config's own policy and binding take the place of any earlier copy, which applying them would overwrite. */
export function withOwnPolicy(documents: readonly Located[], own: readonly Located[]): Located[] {
  const idOf = ({ value }: Located): string => `${stringAt(value, ["kind"])} ${stringAt(value, ["metadata", "name"])}`;
  const replaced = own.map(idOf);
  return [...documents.filter((one) => !replaced.includes(idOf(one))), ...own];
}

/** Undefined where there is no policy or binding. A parameter's CRD may be among the documents. */
export function policySetOf(
  documents: readonly Located[],
  crds: readonly Crd[],
  kubernetes: Kubernetes,
): PolicySet | undefined {
  if (!documents.some(isPolicyOrBinding)) return undefined;
  const own = documents.flatMap(({ value }) => (isCrdKind(value) ? (value as unknown as Crd) : []));
  return new PolicySet(
    documents,
    [...crds, ...own].map((crd) => new CrdModel(crd)),
    kubernetes,
  );
}

export function faultErrors({ document, verdict }: PolicyFault): Diagnostic[] {
  return refusalCauses(verdict).map(({ field, message, path }) =>
    error("policy-invalid", message, { ...document.locate(path), field: field || undefined }),
  );
}

/** For each policy without a binding, and each binding without a policy. */
export function unboundWarnings({ faults, policies, bindings }: PolicySet): Diagnostic[] {
  const refused = faults.map(({ document }) => document.value);
  const about = (document: Located | undefined): Topic[] => [{ ...subjectOf(document?.value ?? null), path: [] }];
  const unbound = policies
    .filter(
      ({ name, bindings: own }) =>
        own.length === 0 && !refused.some((one) => stringAt(one, ["spec", "policyName"]) === name),
    )
    .map(({ name, document }) =>
      warning("policy-unbound", `no binding names the policy "${name}", so it is not run`, {
        ...document?.locate(["metadata", "name"]),
        hint: `Add a ${BINDING_TYPE.kind} with this policyName and validationActions: [Deny].`,
        about: about(document),
      }),
    );
  const names = [
    ...policies.map(({ name }) => name),
    ...refused.flatMap((one) => stringAt(one, ["metadata", "name"]) ?? []),
  ];
  const stray = bindings.flatMap(({ spec: { policyName = "" }, document }) => {
    if (names.includes(policyName)) return [];
    const message = `the policy "${policyName}" is not in the input, so it is not run${didYouMean(policyName, names)}`;
    return warning("policy-unbound", message, { ...document?.locate(["spec", "policyName"]), about: about(document) });
  });
  return [...unbound, ...stray];
}

/** What is wrong with the documents themselves. A file may have been read twice. */
export function policyDiagnostics(set: PolicySet): Diagnostic[] {
  const all = [...set.faults.flatMap(faultErrors), ...unboundWarnings(set)];
  return [
    ...new Map(all.map((one) => [`${one.file}:${one.line}:${one.column} ${one.field} ${one.message}`, one])).values(),
  ];
}

const UNRUN_KINDS = ["MutatingAdmissionPolicy", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/** One for each mutating policy and webhook configuration that matches some of these CRDs. */
export function notRunWarnings(documents: readonly Located[], crds: readonly Crd[]): Diagnostic[] {
  const unrun = documents.filter(({ value }) => isAdmissionKind(value, ...UNRUN_KINDS));
  const warnings = unrun.flatMap(({ value, locate }) => {
    const hooks = [valueAt(value, ["webhooks"]) ?? []].flat().map((hook) => valueAt(hook, ["rules"]));
    const lists = [valueAt(value, ["spec", "matchConstraints", "resourceRules"]), ...hooks];
    const matched = crds.filter(({ spec }) =>
      lists.some((rules) => namesResource(rules, spec.group, spec.names.plural)),
    );
    if (matched.length === 0) return [];
    const [kind, name] = [stringAt(value, ["kind"]), stringAt(value, ["metadata", "name"])];
    const kinds = matched.map(({ spec }) => spec.names.kind).join(", ");
    const fate = kind?.startsWith("Mutating") ? "change or refuse" : "refuse";
    const message = `the ${kind} "${name}" is not run, and may ${fate} a ${kinds}`;
    return warning("admission-not-run", message, { ...locate(["kind"]), about: matched.map((crd) => topicOf(crd)) });
  });
  return [...new Map(warnings.map((one) => [one.message, one])).values()];
}
