import { stringifyJson } from "../../common/json.ts";
import { compatible, show, without } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";
import { narrowing } from "../witness/values.ts";

function listed(values: readonly unknown[]): string {
  return values.map((value) => stringifyJson(value)).join(", ");
}

export const enumeration: Check<NodePair> = {
  name: "enum",
  keys: ["enum"],
  run: (site) => {
    const [old, next] = [site.old.enum, site.next.enum];
    if (next.length === 0) return old.length === 0 ? [] : [compatible(`enum ${show(old)} was removed`, "enum")];
    if (old.length === 0) return [narrowing(site, { message: `enum ${show(next)} was added`, keywords: ["enum"] })];
    const [added, removed] = [without(next, old), without(old, next)];
    return [
      ...(removed.length > 0
        ? [narrowing(site, { message: `enum no longer has ${listed(removed)}`, keywords: ["enum"], values: removed })]
        : []),
      ...(added.length > 0 ? [compatible(`enum now also has ${listed(added)}`, "enum")] : []),
    ];
  },
};
