import { type JsonObject, setOwn } from "../common/json.ts";
import { renderTemplate } from "../common/templates.ts";
import type { Domain, Label } from "../config/labels.ts";
import { allowedLabels, deniedLabelsFor, type LabelPolicy } from "../config/labels.ts";
import type { SchemaPath } from "../crd/path.ts";
import { printLiteral, printUnion, quote } from "./literals.ts";
import { labelRulesName, modelNames } from "./names.ts";

function pathType(path: SchemaPath): string {
  return `[${path.map((step) => (step.kind === "property" ? quote(step.name) : "crdsmith.Each")).join(", ")}]`;
}

/** The key prefixes that a domain restricts. The config has checked that its name is a DNS name. */
function prefixTypes({ name, match }: Domain): string[] {
  return match === "suffix" ? [`\`\${string}${name}\``] : [quote(name), `\`\${string}.${name}\``];
}

const keyTypes = (labels: readonly { key: string }[]): string[] => labels.map(({ key }) => quote(key));

function valueFields(labels: readonly Label[]): string[] {
  return labels.flatMap(({ key, values }) => (values ? printUnion(`    ${quote(key)}:`, values.map(quote)) : []));
}

/** A kind's allowed keys, and the rules that its `define<Kind>` checks at these paths. */
export function printLabels(policy: LabelPolicy, kind: string, paths: readonly SchemaPath[]): string {
  const names = modelNames(kind);
  const byDomain: JsonObject = {};
  const labels = policy.domains.flatMap((domain) => {
    const allowed = allowedLabels(policy, domain, kind);
    setOwn(
      byDomain,
      domain.name,
      allowed.map(({ key }) => key),
    );
    return allowed;
  });
  return renderTemplate("models/labels.ts.hbs", {
    names,
    rulesName: labelRulesName(names.type),
    byDomain: printLiteral(byDomain),
    unions: [
      printUnion("  targets:", paths.map(pathType)),
      printUnion("  restricted:", policy.domains.flatMap(prefixTypes)),
      printUnion("  allowed:", [names.allowedLabel]),
      printUnion("  denied:", keyTypes(deniedLabelsFor(policy, kind))),
      printUnion("  integers:", keyTypes(labels.filter(({ type }) => type === "integer"))),
    ],
    values: valueFields(labels),
  });
}
