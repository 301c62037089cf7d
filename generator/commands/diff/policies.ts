import { outcomeDiagnostics } from "../../analysis/explain-policy.ts";
import { outcomesOnCrd } from "../../cluster/policies/on-crds.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import { type JsonPath, jsonEquals } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { topicOf } from "../../config/ignore.ts";
import type { Crd } from "../../crd/types.ts";
import { crdName } from "../../diff/index.ts";
import type { Change, Sides } from "../../diff/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { documentsOf, policyDiagnostics, policySetOf } from "../../workspace/policies.ts";
import type { SourceFile } from "../../yaml/source.ts";

/** What the policies in the old side's files hold against the CRDs that are new or changed. */
export function policyChanges(
  sources: readonly SourceFile[],
  { old, next }: Sides<readonly Located<Crd>[]>,
  kubernetes: Kubernetes,
): { changes: { change: Change; crd: Located<Crd> }[]; diagnostics: Diagnostic[] } {
  const set = policySetOf(documentsOf(sources), [], kubernetes);
  if (!set) return { changes: [], diagnostics: [] };
  // A policy that the server refuses is not in the cluster.
  const diagnostics = policyDiagnostics(set).map((one): Diagnostic => ({ ...one, severity: "warning" }));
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
