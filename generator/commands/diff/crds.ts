import { decodeCrd } from "../../admission/crd/codec.ts";
import type { ClusterOptions } from "../../admission/index.ts";
import { copyObject } from "../../admission/object/request.ts";
import { DecodeError } from "../../admission/wire/copy.ts";
import { type Diagnostic, error, hasErrors, warning } from "../../common/diagnostic.ts";
import { type JsonPath, stringAt } from "../../common/json.ts";
import { formatJsonPath } from "../../config/check-shape.ts";
import { resolveKubernetes } from "../../config/kubernetes.ts";
import { outlineGap } from "../../crd/outline.ts";
import type { Crd } from "../../crd/types.ts";
import { compareCrds, crdName } from "../../diff/index.ts";
import type { Change } from "../../diff/types.ts";

export interface DiffCrdsResult {
  changes: Change[];
  /** An error for each CRD that is malformed, and warnings on what was not checked. */
  diagnostics: Diagnostic[];
}

/** The CRDs that can be compared, as copies, since what is prepared from a schema is cached by its identity. */
function readSide(given: readonly unknown[], side: string): { crds: Crd[]; unfit: unknown[]; errors: Diagnostic[] } {
  const [crds, unfit, errors] = [new Map<string, Crd>(), [] as unknown[], [] as Diagnostic[]];
  for (const [index, value] of given.entries()) {
    const report = (code: "malformed-crd" | "duplicate-crd", reason: string, path: JsonPath): unknown =>
      errors.push(
        error(code, `the ${side} CRD at index ${index}: ${reason}`, { field: formatJsonPath(path) || undefined }),
      );
    const copy = copyObject(value);
    const gap = copy instanceof DecodeError ? undefined : outlineGap(copy);
    const decoded = copy instanceof DecodeError ? copy : decodeCrd(copy);
    if (gap) report("malformed-crd", `a CRD needs ${gap.wanted} here`, gap.path);
    else if (decoded instanceof DecodeError) report("malformed-crd", decoded.message, decoded.path);
    const crd = copy as unknown as Crd;
    if (gap || copy instanceof DecodeError) unfit.push(stringAt(value, ["metadata", "name"]));
    else if (crds.has(crdName(crd))) report("duplicate-crd", `another is named ${crdName(crd)}`, ["metadata", "name"]);
    else crds.set(crdName(crd), crd);
  }
  return { crds: [...crds.values()], unfit, errors };
}

/** What going from one set of CRDs to another does to their users. A CRD too malformed to compare is left out. */
export function diffCrds(
  oldCrds: readonly unknown[],
  newCrds: readonly unknown[],
  { kubernetes }: ClusterOptions = {},
): DiffCrdsResult {
  if (![oldCrds, newCrds].every(Array.isArray))
    return { changes: [], diagnostics: [error("usage", "the old and the new CRDs must each be a list")] };
  const cluster = kubernetes === undefined ? { kubernetes, diagnostics: [] } : resolveKubernetes(String(kubernetes));
  if (hasErrors(cluster.diagnostics)) return { changes: [], diagnostics: cluster.diagnostics };
  const [old, next] = [readSide(oldCrds, "old"), readSide(newCrds, "new")];
  const unfit = new Set([...old.unfit, ...next.unfit]);
  const fit = ({ crds }: typeof old): Crd[] => crds.filter((crd) => !unfit.has(crdName(crd)));
  const { changes, caveats } = compareCrds(fit(old), fit(next), { kubernetes: cluster.kubernetes });
  const warnings = caveats.map(({ code, crd, message }) => warning(code, `${message} (${crd})`));
  return { changes, diagnostics: [...cluster.diagnostics, ...old.errors, ...next.errors, ...warnings] };
}
