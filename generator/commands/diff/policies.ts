import { outcomeDiagnostics } from "../../analysis/explain-policy.ts";
import { outcomesOnCrd } from "../../cluster/policies/on-crds.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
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

/** What the policies in the old side's files hold against the CRDs that are new or changed. */
export function policyChanges(
  sources: readonly SourceFile[],
  { old, next }: Sides<readonly Located<Crd>[]>,
  kubernetes: Kubernetes,
): { changes: { change: Change; crd: Located<Crd> }[]; diagnostics: Diagnostic[] } {
  const set = policySetOf(documentsOf(sources), [], kubernetes);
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
