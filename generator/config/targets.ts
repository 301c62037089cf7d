import * as z from "zod/mini";
import { formatPath, parsePathPattern } from "../crd/path.ts";
import { type SchemaSite, sitesAt } from "../crd/sites.ts";
import type { Crd, Schema, ValidationRule } from "../crd/types.ts";
import type { TargetShape } from "./labels.ts";
import type { ConfigReader } from "./reader.ts";
import type { RuleOrigin } from "./rule-origin.ts";
import { crdFilterShape, groupKindOf, selects } from "./selection.ts";
import { name, optional, schemaPath } from "./shape-parts.ts";
import type { Target } from "./types.ts";

export const DEFAULT_TARGETS: readonly Target[] = [
  { kind: "NodeClaim", path: "spec.requirements[].key" },
  { kind: "NodePool", path: "spec.template.spec.requirements[].key" },
  { kind: "NodePool", path: "spec.template.metadata.labels" },
  { kind: "NodeOverlay", path: "spec.requirements[].key" },
].map(({ kind, path }) => ({ kinds: [kind], path: parsePathPattern(path), at: undefined }));

export const targetEntryShape = z.lazy(() =>
  z.strictObject({
    kind: optional(name, "Short for a kinds of one."),
    ...crdFilterShape,
    path: schemaPath,
  }),
);

export function readTargets(
  reader: ConfigReader,
  written: z.infer<typeof targetEntryShape>[] | undefined,
): readonly Target[] {
  if (!written) return DEFAULT_TARGETS;
  const targets = written.flatMap(({ kind, kinds, groups, path }, index) => {
    const at = ["targets", index];
    if (kind && kinds) reader.fail("config", at, 'a target takes "kind" or "kinds", but not both');
    const filter = kind ? { kinds: [kind], groups, kindAt: [...at, "kind"] } : { kinds, groups };
    return reader.paths(path, [...at, "path"], parsePathPattern).map(({ value }) => ({ ...filter, path: value, at }));
  });
  reader.refuseDuplicates(targets, "duplicate-target", ({ kinds = [], groups = [], path }) =>
    ["target", ...groups, ...kinds, formatPath(path)].join(" "),
  );
  return targets;
}

/** A rule that the config asks for. `rule` is the very object in `schema`'s list, in the generated CRD. */
export interface InjectedRule extends SchemaSite {
  rule: ValidationRule;
  origin: RuleOrigin;
}

export function targetShape(schema: Schema): TargetShape | undefined {
  if (schema.type === "string") return "string";
  return schema.type === "object" && schema.additionalProperties ? "map" : undefined;
}

/** The nodes of a CRD that take label rules. */
export function labelTargets(targets: readonly Target[], crd: Crd): (SchemaSite & { shape: TargetShape })[] {
  const chosen = targets.filter((target) => selects(target, groupKindOf(crd)));
  const sites = chosen.flatMap(({ path }) => sitesAt(crd, path));
  return [...new Map(sites.map((site) => [`${site.version.index} ${formatPath(site.path)}`, site])).values()].flatMap(
    (place) => {
      const shape = targetShape(place.schema);
      return shape ? [{ ...place, shape }] : [];
    },
  );
}
