import { isRulesNotCheckedNote, judgeValue } from "../admission/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { type Json, valueAt, withValueAt } from "../common/json.ts";
import { aboutNode } from "../config/ignore.ts";
import { allowedLabels } from "../config/labels.ts";
import type { Config } from "../config/types.ts";
import { childSchema, formatPath, type SchemaPath, schemaAt, startsWith } from "../crd/path.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import { type LabelSite, otherRules } from "./label-sites.ts";
import type { Skeleton } from "./skeleton.ts";
import { describePlace } from "./wording.ts";

/** A node with only some of the rules on the way down a path. */
function withRules(schema: Schema, [step, ...rest]: SchemaPath, rulesOf: (node: Schema) => ValidationRule[]): Schema {
  const copy = { ...schema, "x-kubernetes-validations": rulesOf(schema) };
  if (!step) return copy;
  const child = withRules(childSchema(schema, step) ?? {}, rest, rulesOf);
  if (step.kind === "property") return { ...copy, properties: { ...schema.properties, [step.name]: child } };
  return step.kind === "items" ? { ...copy, items: child } : { ...copy, additionalProperties: child };
}

/** Reports each listed label that the CRD itself, or an entry of `rules`, refuses at a target. */
export function refusedLabels(config: Config, site: LabelSite, skeleton: Skeleton): Diagnostic[] {
  const root = site.version.schema;
  const nodeAt = (depth: number): Schema => schemaAt(root, site.path.slice(0, depth)) ?? {};
  // A rule above the target can blame it only through a `fieldPath`, so the rest of the object need not be judged.
  const blaming = site.path.findIndex((_, depth) => otherRules(site, nodeAt(depth)).some((rule) => rule.fieldPath));
  const depth = blaming < 0 ? site.path.length : blaming;
  const schema = withRules(nodeAt(depth), site.path.slice(depth), (node) => otherRules(site, node));
  const [around, at] = [valueAt(skeleton.object, skeleton.at.slice(0, depth)) as Json, skeleton.at.slice(depth)];
  const options = { kubernetes: config.kubernetes, isRoot: depth === 0 };
  return config.domains
    .flatMap((domain) => allowedLabels(config, domain, site.crd.spec.names.kind))
    .flatMap((label) => {
      const value = withValueAt(around, at, site.shape === "map" ? { [label.key]: skeleton.filler } : label.key);
      const causes = judgeValue(schema, value, options);
      const cause = causes.find((one) => startsWith(one.path, at) && !isRulesNotCheckedNote(one));
      if (!cause) return [];
      const message = `"${label.key}" is listed, but another check at ${describePlace(site)} refuses it: ${cause.message.trim()}`;
      // An entry of `rules` is how a config narrows a label at one target alone.
      const report = cause.rule && site.origins.has(cause.rule) ? warning : error;
      return report("label-refused", message, {
        ...config.locate(label.at),
        field: formatPath(site.path),
        about: aboutNode(site),
      });
    });
}
