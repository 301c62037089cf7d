import type * as z from "zod/mini";
import { type JsonPath, stringAt } from "../common/json.ts";
import type { Entry } from "./reader.ts";
import { names, optional } from "./shape-parts.ts";

export const crdFilterShape = {
  kinds: optional(names, "The kinds of CRD that it applies to; all by default."),
  groups: optional(names, "The API groups that it applies to; all by default."),
};

export const selectionShape = {
  ...crdFilterShape,
  versions: optional(names, "The versions that it applies to; all by default."),
};

export interface CrdFilter {
  kinds?: readonly string[] | undefined;
  groups?: readonly string[] | undefined;
}

export interface GroupKind {
  group: string;
  kind: string;
  /** An XRD has one schema for its composite and its claim, so either kind selects it. */
  claimKind?: string;
}

/** A filter with the place in the config of the entry that has it. */
export interface WrittenFilter extends CrdFilter {
  at: JsonPath;
  /** The place of a target's `kind`, which stands for a `kinds` of one. */
  kindAt?: JsonPath | undefined;
}

/** The CRDs, versions and places that a rule or patch is for. */
export interface Selection<Path> extends WrittenFilter {
  versions: readonly string[] | undefined;
  paths: readonly Entry<Path>[];
}

/** Also for a document that is no well-formed CRD. */
export function groupKindOf(crd: unknown): GroupKind {
  const [group = "", kind = "", claimKind] = [["group"], ["names", "kind"], ["claimNames", "kind"]].map((path) =>
    stringAt(crd, ["spec", ...path]),
  );
  return claimKind === undefined ? { group, kind } : { group, kind, claimKind };
}

export function selects({ kinds, groups }: CrdFilter, { group, kind, claimKind }: GroupKind): boolean {
  return (kinds?.some((one) => one === kind || one === claimKind) ?? true) && (groups?.includes(group) ?? true);
}

export function readSelection<Path>(
  { kinds, groups, versions }: z.infer<z.ZodMiniObject<typeof selectionShape>>,
  paths: readonly Entry<Path>[],
  at: JsonPath,
): Selection<Path> {
  return { kinds, groups, versions, paths, at };
}
