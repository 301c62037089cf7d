import { isSameSchema, keepsUndeclared, sourcesOf } from "../../analysis/holding.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import { isObject } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import { structuralAt } from "../../crd/walk.ts";
import { compatible, loosening, suspected } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Check, Evidence, PartChange } from "../types.ts";
import { searchAround } from "../witness/histories.ts";
import { blameLoss } from "../witness/trial.ts";
import { takesAnything } from "./children.ts";
import { doubtOnUndeclared, keyWitness } from "./fields.ts";

const PRESERVE = "x-kubernetes-preserve-unknown-fields";

function undeclaredWitness(site: NodePair): Evidence | undefined {
  const { old, path, trial } = site;
  if (old.type === "array") return trial.withValues(path, [[{ undeclared: "a" }]], blameLoss);
  let key = old.values ? trial.builder.solver.keyFor(old) : "undeclared";
  while (site.next.properties.has(key) || old.properties.has(key)) key += "x";
  return keyWitness(site, key) ?? searchAround(trial, path);
}

/** Whether other versions may have stored fields here that this one used to prune. */
function mayUncover({ old, path, versions }: NodePair): boolean {
  return sourcesOf(versions.old).some(
    ({ root }) => root !== versions.old.root && !isSameSchema(structuralAt(root, path), old),
  );
}

function preservation(site: NodePair): PartChange[] {
  const { old, next } = site;
  if (old.preservesUnknown === next.preservesUnknown) return [];
  const hasNoFields = !["", "object", "array"].includes(old.type) || old.intOrString;
  const message = `unknown fields are ${next.preservesUnknown ? "now" : "no longer"} preserved`;
  if (hasNoFields) return [compatible(message, PRESERVE)];
  if (!next.preservesUnknown) return [suspected(undeclaredWitness(site), message, PRESERVE)];
  if (!mayUncover(site)) return [loosening(message, PRESERVE)];
  return [suspected(searchAround(site.trial, site.path), `${message}, also those that other versions store`, PRESERVE)];
}

function policyOf({ values, allowsOtherKeys }: Structural): string {
  return values ? "a schema" : String(allowsOtherKeys ?? "unset");
}

function additional(site: NodePair): PartChange[] {
  const { old, next, path, roots } = site;
  if (policyOf(old) === policyOf(next)) return [];
  const message = `additionalProperties changed from ${policyOf(old)} to ${policyOf(next)}`;
  const hadNone = old.allowsOtherKeys === false || !keepsUndeclared(roots.old, path);
  const isUnread = rulesReading(roots.next, path).length === 0;
  if (hadNone && isUnread && !mayUncover(site)) return [compatible(message, "additionalProperties")];
  const keepsAll = next.allowsOtherKeys === undefined ? keepsUndeclared(roots.next, path) : takesAnything(next.values);
  const isKept =
    keepsAll && isUnread && old.values && !doubtOnUndeclared(site, [...path, { kind: "values" }], old.values);
  return [
    isKept
      ? loosening(message, "additionalProperties")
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
        trial.withValues(path, values, blameLoss) ?? searchAround(trial, path),
        `is ${next.embedded ? "now" : "no longer"} an embedded resource`,
        EMBEDDED,
      ),
    ];
  },
};
