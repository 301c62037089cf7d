import { outcomeDiagnostics } from "../../analysis/explain-policy.ts";
import { outcomesOnCrd } from "../../cluster/policies/on-crds.ts";
import type { BoundPolicy } from "../../cluster/policies/source.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { type JsonPath, jsonEquals, stringAt, stringifyJson, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { topicOf } from "../../config/ignore.ts";
import { isCrdOrXrd } from "../../crd/outline.ts";
import type { Crd } from "../../crd/types.ts";
import { crdName } from "../../diff/index.ts";
import type { PolicySides } from "../../diff/object-uses.ts";
import type { Change, Sides } from "../../diff/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import {
  aboutObjectsOf,
  documentsOf,
  faultErrors,
  isPolicyOrBinding,
  policyDiagnostics,
  policySetOf,
} from "../../workspace/policies.ts";
import type { SourceFile } from "../../yaml/source.ts";

/** For a policy that the server refuses, and that is therefore not in the cluster. */
function asWarning(diagnostic: Diagnostic): Diagnostic {
  return { ...diagnostic, severity: "warning" };
}

/** What the policies among the old side's documents hold against the CRDs that are new or changed. */
export function policyChanges(
  documents: readonly Located[],
  { old, next }: Sides<readonly Located<Crd>[]>,
  kubernetes: Kubernetes,
): { changes: { change: Change; crd: Located<Crd> }[]; diagnostics: Diagnostic[] } {
  const set = policySetOf(documents, [], kubernetes);
  if (!set) return { changes: [], diagnostics: [] };
  const diagnostics = policyDiagnostics(set).map(asWarning);
  const changes = next.flatMap((crd) => {
    const name = crdName(crd.value);
    const before = old.find(({ value }) => crdName(value) === name)?.value;
    if (jsonEquals(before, crd.value)) return [];
    const locate = (path: JsonPath = []): Partial<Diagnostic> => ({
      ...crd.locate(path),
      about: [topicOf(crd.value, path)],
    });
    const found = outcomeDiagnostics(outcomesOnCrd(set, crd.value, before), { ...crd, locate }, kubernetes);
    diagnostics.push(...found.filter(({ severity }) => severity === "warning"));
    return found
      .filter(({ severity }) => severity === "error")
      .map(({ code, message, hint, about }) => {
        const what = before ? "the upgrade" : "the CRD";
        const verdict: Pick<Change, "effect" | "message" | "refusal" | "history"> =
          code === "policy-denied"
            ? { effect: "breaking", message: `the server refuses ${what}: ${message}`, refusal: message }
            : { effect: "unknown", message: `the server may refuse ${what}: ${message}` };
        const at = about?.[0]?.path ?? [];
        const change: Change = {
          crd: name,
          version: "",
          path: ".",
          check: "upgrade",
          ...verdict,
          code,
          ...(hint && { hint: hint.split("\n").join(". ") }),
          at,
        };
        return { change, crd };
      });
  });
  return { changes, diagnostics };
}

/** The upgrade of a policy is not judged, though it can refuse what worked. `known` are those that need no word. */
export function unjudgedPolicyWarnings(
  documents: readonly Located[],
  crds: readonly Crd[],
  kubernetes: Kubernetes,
  known: readonly Located[] = [],
): Diagnostic[] {
  const [set, before] = [documents, known].map((some) => policySetOf(some, crds, kubernetes));
  if (!set) return [];
  const contentOf = ({ spec, bindings }: BoundPolicy): unknown => [spec, bindings.map((binding) => binding.spec)];
  const isKnown = (policy: BoundPolicy): boolean =>
    before?.policies.some((one) => jsonEquals(contentOf(one), contentOf(policy))) === true;
  const found = set.crds.flatMap((crd) =>
    set.on(crd).flatMap((policy) => {
      if (isKnown(policy)) return [];
      return warning("admission-not-run", `the policy "${policy.name}" is not compared, and may refuse a ${crd.kind}`, {
        ...policy.document?.locate(["metadata", "name"]),
        hint: "`crdsmith diff --objects` runs it on your objects.",
        about: [topicOf(crd.document)],
      });
    }),
  );
  return [...new Map(found.map((one) => [one.message, one])).values()];
}

/** The policies that objects meet: the old side's, and after the upgrade those with the new side's applied over them. */
export function policiesOnObjects(
  sources: Sides<readonly SourceFile[]>,
  crds: Sides<readonly Crd[]>,
  kubernetes: Kubernetes,
): { policies: PolicySides; diagnostics: Diagnostic[] } {
  const [before = [], written = []] = [sources.old, sources.next].map((side) =>
    aboutObjectsOf(crds.old, documentsOf(side)).filter(({ value }) => !isCrdOrXrd(value)),
  );
  const idOf = ({ value }: Located): string =>
    JSON.stringify([["kind"], ["metadata", "namespace"], ["metadata", "name"]].map((path) => stringAt(value, path)));
  // What the server refuses replaces nothing.
  const faults = policySetOf(written, crds.next, kubernetes)?.faults ?? [];
  const given = written.filter((one) => !faults.some(({ document }) => document === one));
  const replaced = new Set(given.map(idOf));
  const after = [...before.filter((one) => !replaced.has(idOf(one))), ...given];
  const [old, next] = [policySetOf(before, crds.old, kubernetes), policySetOf(after, crds.next, kubernetes)];
  const types = [...(old?.policies ?? []).map(({ spec }) => spec.paramKind?.kind), "Namespace"];
  const contentOf = (documents: readonly Located[]): string[] =>
    documents
      .filter((one) => isPolicyOrBinding(one) || types.includes(stringAt(one.value, ["kind"])))
      .map((one) => idOf(one) + stringifyJson(isPolicyOrBinding(one) ? valueAt(one.value, ["spec"]) : one.value))
      .sort();
  return {
    policies: { old, next: jsonEquals(contentOf(before), contentOf(after)) ? old : next },
    diagnostics: faults.flatMap(faultErrors).map(asWarning),
  };
}
