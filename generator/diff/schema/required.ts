import { isAlwaysDefaulted } from "../../analysis/guarantees.ts";
import { type SchemaPath, startsWith } from "../../crd/path.ts";
import { isResourceField } from "../../crd/structural.ts";
import { compatible, loosening, suspected, without } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Check, PartChange } from "../types.ts";
import { unsetBreak } from "../witness/side-effects.ts";
import { isEnsured } from "../witness/values.ts";

/** A stored object that lacks a served version's default is ratcheted, unless a write that gives none changes it. */
function isFilledIn({ next, path, versions }: NodePair, name: string): boolean {
  const [first] = path;
  const isSpared = first?.kind === "property" && first.name !== "status" && !versions.next.scale;
  const field: SchemaPath = [...path, { kind: "property", name }];
  return next.properties.get(name)?.default !== undefined && (isSpared || isAlwaysDefaulted(versions.next, field));
}

function demanded(site: NodePair, name: string): PartChange {
  const { old, path, trial } = site;
  const field: SchemaPath = [...path, { kind: "property", name }];
  const message = old.properties.has(name) ? "is now required" : "required field was added";
  if (isFilledIn(site, name)) return compatible("is now required, and has a default", "required");
  if (path.length === 0 && isResourceField(name))
    return compatible(`${message}, as it was in effect before`, "required");
  const lacking = trial.judge(
    trial.builder.without(field),
    ({ kind, path }, at) => kind === "cause" && startsWith(path, at),
  );
  if (!lacking && isEnsured(site, "old", { required: [name] }))
    return compatible(`${message}, as it was in effect before`, "required");
  return suspected(lacking ?? unsetBreak(site, field), message, "required");
}

function released(site: NodePair, name: string): PartChange {
  return (isEnsured(site, "next", { required: [name] }) ? compatible : loosening)("is no longer required", "required");
}

export const required: Check<NodePair> = {
  name: "required",
  keys: ["required"],
  run: (site) => {
    const { old, next } = site;
    const optional = without(old.required, next.required).filter(
      (name) => next.properties.has(name) || !old.properties.has(name),
    );
    return [
      ...without(next.required, old.required).map((field) => ({ ...demanded(site, field), field })),
      ...optional.map((field) => ({ ...released(site, field), field })),
    ];
  },
};
