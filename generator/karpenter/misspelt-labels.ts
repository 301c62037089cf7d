import { type Diagnostic, warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import type { Config } from "../config/types.ts";
import { isOneSlipFrom } from "../crd/lookup.ts";
import { formatJsonPath } from "../crd/path.ts";
import { knownLabels } from "./providers.ts";

interface WrittenKey {
  key: string | undefined;
  at: JsonPath;
}

function placementKeys({ policies = [], workloads = {} }: Config["placement"]): WrittenKey[] {
  const ofPolicies = policies.flatMap((policy, index) =>
    (["require", "alongside"] as const).map((part) => ({
      key: policy[part]?.key,
      at: ["placement", "policies", index, part, "key"],
    })),
  );
  const ofWorkloads = Object.entries(workloads).flatMap(([name, entries]) =>
    entries.flatMap(({ key, all = [] }, index) => {
      const at = ["placement", "workloads", name, index];
      return [
        { key, at: [...at, "key"] },
        ...all.map((one, position) => ({ key: one.key, at: [...at, "all", position, "key"] })),
      ];
    }),
  );
  return [...ofPolicies, ...ofWorkloads];
}

function nodeLabelsIn({ domains, deniedLabels, rules, placement }: Config): WrittenKey[] {
  const confined = rules.flatMap(({ named, at }) =>
    Object.keys((named?.name === "confinedTo" && named.written) || {}).map((key) => ({
      key,
      at: [...at, "confinedTo", key],
    })),
  );
  return [...domains.flatMap(({ labels }) => labels), ...deniedLabels, ...confined, ...placementKeys(placement)];
}

/** The config's node labels that no provider has, but that are one slip from one that a provider has. */
export function misspeltLabelWarnings(config: Config): Diagnostic[] {
  const known = knownLabels();
  return nodeLabelsIn(config).flatMap(({ key, at }) => {
    if (key === undefined || known.includes(key)) return [];
    const suggestion = didYouMean(
      key,
      known.filter((label) => isOneSlipFrom(key, label)),
    );
    if (!suggestion) return [];
    return warning("misspelt-label", `no provider has the label ${JSON.stringify(key)}${suggestion}`, {
      ...config.locate(at),
      field: formatJsonPath(at),
      hint: 'If it is a label of your own, list this code under "ignore".',
    });
  });
}
