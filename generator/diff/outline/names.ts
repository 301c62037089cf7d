import type { Crd } from "../../crd/types.ts";
import { breaking, compatible, describe, unknown, without } from "../effects.ts";
import type { Check, PartChange, Sides } from "../types.ts";

type Names = Crd["spec"]["names"];

function aliases({ old, next }: Sides<Names>, key: "shortNames" | "categories"): PartChange[] {
  const [before = [], after = []] = [old[key], next[key]].map((list) => [list ?? []].flat());
  return [
    ...without(before, after).map((name) =>
      compatible(`${describe(`${key}:`, name, undefined)}, so kubectl no longer knows it`, key),
    ),
    ...without(after, before).map((name) => compatible(describe(`${key}:`, undefined, name), key)),
  ];
}

/** The server fills these two in from the kind. */
function derived({ old, next }: Sides<Names>): PartChange[] {
  const [before, after] = [old, next].map(({ kind, singular, listKind }) => ({
    singular: singular ?? kind.toLowerCase(),
    listKind: listKind ?? `${kind}List`,
  }));
  if (old.kind !== next.kind) return [];
  return (["singular", "listKind"] as const)
    .filter((key) => before?.[key] !== after?.[key])
    .map((key) => (key === "singular" ? compatible : unknown)(describe(key, before?.[key], after?.[key]), key));
}

export const NAME_CHECKS: readonly Check<Sides<Names>>[] = [
  ...(["kind", "plural"] as const).map((key) => ({
    name: "names" as const,
    keys: [key],
    run: ({ old, next }: Sides<Names>) => [breaking(describe(key, old[key], next[key]), key)],
  })),
  ...(["shortNames", "categories"] as const).map((key) => ({
    name: "names" as const,
    keys: [key],
    run: (sides: Sides<Names>) => aliases(sides, key),
  })),
  { name: "names", keys: ["singular", "listKind"], run: derived },
];
