import type { VersionModel } from "../../crd/model.ts";
import { breaking, compatible, describe, fieldOf, harmless, without } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Check, PartChange, Sides } from "../types.ts";
import { withdrawal } from "../witness/histories.ts";
import { subresourceChanges } from "./subresources.ts";

interface VersionSite extends Sides<VersionModel> {
  root: NodePair;
}

const PRESENTATION = ["deprecationWarning", "additionalPrinterColumns"];

function served({ old, next, root }: VersionSite): PartChange[] {
  if (!old.isServed || next.isServed) return [];
  return [{ ...breaking("the version is no longer served", "served"), evidence: withdrawal(root.trial) }];
}

function deprecated({ old, next }: VersionSite): PartChange[] {
  if (Boolean(old.written.deprecated) === Boolean(next.written.deprecated)) return [];
  return [compatible(`the version is ${next.written.deprecated ? "now" : "no longer"} deprecated`, "deprecated")];
}

export function selectableChanges({ old, next }: Sides<VersionModel>): PartChange[] {
  const [before = [], after = []] = [old, next].map(({ written: { selectableFields } }) =>
    [selectableFields ?? []].flat().map((field) => field?.jsonPath),
  );
  return [
    ...without(before, after).map((path) =>
      breaking(`${describe("selectable field", path, undefined)}, so lists that select by it fail`, "selectableFields"),
    ),
    ...without(after, before).map((path) =>
      compatible(describe("selectable field", undefined, path), "selectableFields"),
    ),
  ];
}

export const VERSION_CHECKS: readonly Check<VersionSite>[] = [
  { name: "version", keys: ["served"], run: served },
  { name: "deprecated", keys: ["deprecated"], run: deprecated },
  {
    name: "selectable-fields",
    keys: ["selectableFields"],
    run: (site) => (site.old.isServed && site.next.isServed ? selectableChanges(site) : []),
  },
  {
    name: "presentation",
    keys: PRESENTATION,
    run: ({ old, next }) =>
      harmless(PRESENTATION, (key) => ({ old: fieldOf(old.written, key), next: fieldOf(next.written, key) })),
  },
  {
    name: "subresources",
    keys: ["subresources"],
    run: ({ old, next, root }) =>
      old.isServed && next.isServed
        ? subresourceChanges(root)
        : [compatible("the subresources changed in a version that is not served on both sides", "subresources")],
  },
  // Compared elsewhere: the first for the whole CRD, the second node by node.
  { name: "version", keys: ["storage", "schema"], run: () => [] },
];
