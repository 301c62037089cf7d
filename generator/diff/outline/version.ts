import type { VersionModel } from "../../crd/model.ts";
import { breaking, compatible, describe, fieldOf, harmless, unknown, without } from "../effects.ts";
import type { Check, PartChange, Sides } from "../types.ts";
import type { Trial } from "../witness/trial.ts";
import { subresources } from "./subresources.ts";

export interface VersionSite extends Sides<VersionModel> {
  trial: Trial;
}

const PRESENTATION = ["deprecationWarning", "additionalPrinterColumns"];

function served({ old, next }: VersionSite): PartChange[] {
  if (old.isServed === next.isServed) return [];
  return [
    next.isServed
      ? compatible("the version is now served", "served")
      : breaking("the version is no longer served", "served"),
  ];
}

function deprecated({ old, next }: VersionSite): PartChange[] {
  if (Boolean(old.written.deprecated) === Boolean(next.written.deprecated)) return [];
  return [compatible(`the version is ${next.written.deprecated ? "now" : "no longer"} deprecated`, "deprecated")];
}

function selectable({ old, next }: VersionSite): PartChange[] {
  const [before = [], after = []] = [old, next].map(({ written: { selectableFields } }) =>
    [selectableFields ?? []].flat().map((field) => field?.jsonPath),
  );
  return [
    ...without(before, after).map((path) =>
      unknown(`${describe("selectable field", path, undefined)}, so lists that select by it fail`, "selectableFields"),
    ),
    ...without(after, before).map((path) =>
      compatible(describe("selectable field", undefined, path), "selectableFields"),
    ),
  ];
}

export const VERSION_CHECKS: readonly Check<VersionSite>[] = [
  { name: "version", keys: ["served"], run: served },
  { name: "deprecated", keys: ["deprecated"], run: deprecated },
  { name: "selectable-fields", keys: ["selectableFields"], run: selectable },
  {
    name: "presentation",
    keys: PRESENTATION,
    run: ({ old, next }) =>
      harmless(PRESENTATION, (key) => ({ old: fieldOf(old.written, key), next: fieldOf(next.written, key) })),
  },
  subresources,
  // Compared elsewhere: the first for the whole CRD, the second node by node.
  { name: "version", keys: ["storage", "schema"], run: () => [] },
];
