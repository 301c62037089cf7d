import { escapeProperty } from "../../crd/cel-names.ts";
import { startsWith } from "../../crd/path.ts";
import { ParsedRule } from "../../crd/rules.ts";
import { isResourceField } from "../../crd/structural.ts";
import { compatible, suspected, without } from "../effects.ts";
import type { Check, NodePair, PartChange } from "../types.ts";
import { unsetWitness } from "../witness/side-effects.ts";
import { followsFromOld } from "./rule-effect.ts";

function wasAlwaysSet(site: NodePair, name: string): boolean {
  const field = escapeProperty(name);
  if (site.path.length === 0 && isResourceField(name)) return true;
  if (field === undefined || !site.old.properties.has(name)) return false;
  return (
    followsFromOld(site, new ParsedRule({ rule: `has(self.${field})` })) &&
    site.old.properties.get(name)?.default === undefined
  );
}

function demanded(site: NodePair, name: string): PartChange {
  const { old, next, path, trial } = site;
  const message = old.properties.has(name) ? "is now required" : "required field was added";
  if (next.properties.get(name)?.default !== undefined)
    return compatible("is now required, and has a default", "required");
  if (wasAlwaysSet(site, name)) return compatible(`${message}, as it was in effect before`, "required");
  const lacking = trial.builder.without([...path, { kind: "property", name }]);
  const witness = trial.judge(lacking, (refusal, at) => startsWith(refusal.path, at)) ?? unsetWitness(site, path, name);
  return suspected(witness, message, "required");
}

export const required: Check<NodePair> = {
  name: "required",
  keys: ["required"],
  run: (site) => {
    const { old, next } = site;
    const released = without(old.required, next.required).filter(
      (name) => next.properties.has(name) || !old.properties.has(name),
    );
    return [
      ...without(next.required, old.required).map((field) => ({ ...demanded(site, field), field })),
      ...released.map((field) => ({ ...compatible("is no longer required", "required"), field })),
    ];
  },
};
