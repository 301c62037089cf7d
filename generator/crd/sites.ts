import type { Expr } from "../cel/ast.ts";
import type { JsonPath } from "../common/json.ts";
import { escapeProperty } from "./cel-names.ts";
import { type Declared, declare, resourceView } from "./cel-types.ts";
import { CrdModel, type VersionModel } from "./model.ts";
import { childSchema, documentPathOf, formatPath, type PathPattern, type SchemaPath, schemaAt } from "./path.ts";
import { pathsMatching } from "./patterns.ts";
import { type ParsedRule, rulesOn } from "./rules.ts";
import { type Structural, structuralOf } from "./structural.ts";
import type { Crd, Schema } from "./types.ts";
import { isTyped, nodesOn, schemaNodes, structuralAt } from "./walk.ts";

/** A node in one version of a CRD, as it is written. The CRD may be under edit. */
export interface SchemaSite {
  crd: Crd;
  version: VersionModel;
  path: SchemaPath;
  schema: Schema;
}

/** A node of a CRD that no longer changes. */
export interface NodeSite extends SchemaSite {
  root: Structural;
  node: Structural;
  /** The node's place in the CRD document. */
  at: JsonPath;
}

/** A rule that parses, with the node that it stands on. `checkCrd` reports the others. */
export interface RuleSite extends NodeSite {
  rule: ParsedRule;
  expr: Expr;
  /** The place of the rule's text in the CRD document. */
  ruleAt: JsonPath;
}

export function describeSite({ crd, version, path }: SchemaSite): string {
  return `${crd.spec.names.kind} ${version.name} at ${formatPath(path)}`;
}

/** None if the version lacks the node. */
export function siteAt(version: VersionModel, path: SchemaPath): SchemaSite | undefined {
  const schema = version.hasSchema ? schemaAt(version.schema, path) : undefined;
  return schema && { crd: version.crd.document, version, path, schema };
}

/** The nodes at a path, in every version that has any. */
export function sitesAt(crd: Crd, pattern: PathPattern): SchemaSite[] {
  return new CrdModel(crd).versions.flatMap((version) =>
    pathsMatching(version.schema, pattern).flatMap((path) => siteAt(version, path) ?? []),
  );
}

/** Every node of a version, each parent before its children. */
export function sitesIn(version: VersionModel): SchemaSite[] {
  const nodes = version.hasSchema ? schemaNodes(version.schema) : [];
  return nodes.map(({ schema, path }) => ({ crd: version.crd.document, version, path, schema }));
}

/** Every node of every version. */
export function sitesOf(crd: Crd): SchemaSite[] {
  return new CrdModel(crd).versions.flatMap(sitesIn);
}

/** None if the version lacks the node. */
export function nodeSiteAt(version: VersionModel, path: SchemaPath): NodeSite | undefined {
  const { root, index } = version;
  const node = structuralAt(root, path);
  const crd = version.crd.document;
  return node && { crd, version, path, schema: node.schema, root, node, at: documentPathOf(index, path) };
}

export function nodeSites(version: VersionModel): NodeSite[] {
  return sitesIn(version).flatMap(({ path }) => nodeSiteAt(version, path) ?? []);
}

/** None for a rule that does not parse. */
export function ruleSite(site: NodeSite, rule: ParsedRule): RuleSite | undefined {
  const index = site.schema["x-kubernetes-validations"]?.indexOf(rule.written) ?? -1;
  const { expr } = rule;
  return expr && { ...site, rule, expr, ruleAt: [...site.at, "x-kubernetes-validations", index, "rule"] };
}

export function ruleSites(site: NodeSite): RuleSite[] {
  return rulesOn(site.node).flatMap((rule) => ruleSite(site, rule) ?? []);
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

/** Why the server would install the rules of a node and yet never run them, if it would. */
export function whyNeverRun({ version, path }: SchemaSite): string | undefined {
  let schema: Schema | undefined = version.schema;
  let obstacle: string | undefined;
  for (const [depth, step] of path.entries()) {
    const above = (steps: number): string => formatPath(path.slice(0, depth + steps));
    if (!schema || !isTyped(schema)) obstacle = `the server runs no rule below ${above(0)}, which has no type`;
    else if (schema["x-kubernetes-embedded-resource"] && isHiddenMetadata(schema, path.slice(depth, depth + 2)))
      obstacle = `the server runs no rule below ${above(1)} but on name and generateName, unless ${above(0)} declares both, apiVersion and kind`;
    schema = schema && childSchema(schema, step);
  }
  return obstacle;
}

/** Rules see only the names in the metadata of a resource, unless its schema has all that they would otherwise see. */
function isHiddenMetadata(resource: Schema, steps: SchemaPath): boolean {
  const [first, second] = steps.map((step) => (step.kind === "property" ? step.name : ""));
  if (first !== "metadata" || second === undefined || second === "name" || second === "generateName") return false;
  const node = structuralOf(resource);
  return resourceView(node) !== node;
}
