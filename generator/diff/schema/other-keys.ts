import { rulesReading } from "../../analysis/visibility.ts";
import { isObject } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import { compatible, suspected } from "../effects.ts";
import type { Check, NodePair, PartChange, Witness } from "../types.ts";
import { keepsUndeclared } from "./children.ts";
import { keyWitness } from "./fields.ts";

const PRESERVE = "x-kubernetes-preserve-unknown-fields";

function undeclaredWitness(site: NodePair): Witness | undefined {
  const { old, path, trial } = site;
  if (old.type === "array") return trial.withValues(path, [[{ undeclared: "a" }]]);
  let key = old.values ? trial.builder.solver.keyFor(old) : "undeclared";
  while (site.next.properties.has(key) || old.properties.has(key)) key += "x";
  return keyWitness(site, key);
}

function preservation(site: NodePair): PartChange[] {
  const { old, next } = site;
  if (old.preservesUnknown === next.preservesUnknown) return [];
  if (next.preservesUnknown) return [compatible("unknown fields are now preserved", PRESERVE)];
  const message = "unknown fields are no longer preserved";
  const hasNoFields = !["", "object", "array"].includes(old.type) || old.intOrString;
  return [hasNoFields ? compatible(message, PRESERVE) : suspected(undeclaredWitness(site), message, PRESERVE)];
}

function policyOf({ values, allowsOtherKeys }: Structural): string {
  return values ? "a schema" : String(allowsOtherKeys ?? "unset");
}

function additional(site: NodePair): PartChange[] {
  const { old, next, path, roots } = site;
  if (policyOf(old) === policyOf(next)) return [];
  const message = `additionalProperties changed from ${policyOf(old)} to ${policyOf(next)}`;
  const hadNone = old.allowsOtherKeys === false || !keepsUndeclared(roots.old, path);
  const isSafe = hadNone && rulesReading(roots.next, path).length === 0;
  return [
    isSafe
      ? compatible(message, "additionalProperties")
      : suspected(undeclaredWitness(site), message, "additionalProperties"),
  ];
}

export const otherKeys: Check<NodePair> = {
  name: "other-keys",
  keys: [PRESERVE, "additionalProperties"],
  run: (site) => [...preservation(site), ...additional(site)],
};

const EMBEDDED = "x-kubernetes-embedded-resource";

export const embedded: Check<NodePair> = {
  name: "embedded",
  keys: [EMBEDDED],
  run: ({ old, next, path, trial }) => {
    if (old.embedded === next.embedded) return [];
    const sample = trial.builder.sample(path);
    const values = isObject(sample) ? [sample, { ...sample, apiVersion: "a/b/c" }] : [];
    return [
      suspected(
        trial.withValues(path, values),
        `is ${next.embedded ? "now" : "no longer"} an embedded resource`,
        EMBEDDED,
      ),
    ];
  },
};
