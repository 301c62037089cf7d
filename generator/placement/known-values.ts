import { type Diagnostic, warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { listedValueError } from "../config/label-values.ts";
import type { Config } from "../config/types.ts";
import { formatJsonPath } from "../crd/path.ts";
import { providerOf } from "../karpenter/providers.ts";

type Written = [expression: { key?: string | undefined; values?: string[] | undefined } | undefined, at: JsonPath];

function expressionsIn({ policies = [], workloads = {} }: Config["placement"]): Written[] {
  const ofPolicies = policies.flatMap((policy, index) =>
    (["require", "alongside"] as const).map((name): Written => [policy[name], ["placement", "policies", index, name]]),
  );
  const ofWorkloads = Object.entries(workloads).flatMap(([name, entries]) =>
    entries.flatMap((entry, index): Written[] => {
      const at = ["placement", "workloads", name, index];
      return entry.all?.map((part, position) => [part, [...at, "all", position]]) ?? [[entry, at]];
    }),
  );
  return [...ofPolicies, ...ofWorkloads];
}

/** Warns of each value that Karpenter gives no node, such as the capacity type `ondemand`. */
export function unknownPlacementValues({ placement, domains, locate }: Config): Diagnostic[] {
  const hint = "Karpenter gives no node this value. Correct it, or list the label's `values` in its domain.";
  return expressionsIn(placement).flatMap(([{ key = "", values = [] } = {}, at]) => {
    const known = providerOf().values.get(key);
    // Where the config lists the values itself, they have been checked against that list.
    if (!known || domains.some(({ labels }) => labels.some((label) => label.key === key && label.values))) return [];
    return values.flatMap((value, index) => {
      const message = listedValueError({ key, values: known }, value);
      const path = [...at, "values", index];
      return message
        ? [warning("unknown-label-value", message, { ...locate(path), field: formatJsonPath(path), hint })]
        : [];
    });
  });
}
