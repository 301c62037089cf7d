import { expressionOf } from "../analysis/clues.ts";
import { nodesOn } from "../analysis/visibility.ts";
import { isObject } from "../common/json.ts";
import { escapeProperty } from "../crd/cel-names.ts";
import { type Declared, declare } from "../crd/cel-types.ts";
import { documentPathOf, type SchemaPath } from "../crd/path.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import type { Crd, CrdVersion, ValidationRule } from "../crd/types.ts";
import { schemaNodes, versionSchemas } from "../crd/walk.ts";
import type { NodeSite, RuleSite } from "./check.ts";

/** None if that version lacks the node. */
export function nodeSiteAt(crd: Crd, versionIndex: number, path: SchemaPath): NodeSite | undefined {
  const version = crd.spec.versions[versionIndex] as CrdVersion;
  const root = structuralOf(version.schema?.openAPIV3Schema);
  const node = nodesOn(root, path)[path.length];
  return node && { version, root, node, path, at: documentPathOf(versionIndex, path) };
}

export function nodeSites(crd: Crd): NodeSite[] {
  if (!Array.isArray(crd.spec?.versions) || !crd.spec.versions.every(isObject)) return [];
  return versionSchemas(crd).flatMap(({ version, index, root }) =>
    schemaNodes(root).map(({ schema, path }) => ({
      version,
      root: structuralOf(root),
      node: structuralOf(schema),
      path,
      at: documentPathOf(index, path),
    })),
  );
}

/** None for a rule that does not parse. */
export function ruleSite(site: NodeSite, rule: ValidationRule): RuleSite | undefined {
  const index = site.node.schema["x-kubernetes-validations"]?.indexOf(rule) ?? -1;
  const expr = expressionOf(rule);
  return expr && { ...site, rule, expr, ruleAt: [...site.at, "x-kubernetes-validations", index, "rule"] };
}

export function ruleSites(site: NodeSite): RuleSite[] {
  return site.node.rules.flatMap((rule) => ruleSite(site, rule) ?? []);
}

/** The type of `self`. As in the server, it follows from that of the topmost node on the way that has rules. */
export function selfOf({ root, path }: Pick<NodeSite, "root" | "path">): Declared | undefined {
  let self: Declared | undefined;
  for (const [depth, node] of nodesOn(root, path).entries()) {
    const step = path[depth - 1];
    const inherited = step?.kind === "property" ? self?.fields?.get(escapeProperty(step.name) ?? "") : self?.element;
    if (self || node.rules.length > 0 || depth === path.length) self = inherited ?? declareAt(node, depth);
  }
  return self;
}

function declareAt(node: Structural, depth: number): Declared | undefined {
  return declare(node, depth === 0 || node.embedded);
}
