import type { RuleSite } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import type { Bound } from "./bounds.ts";
import { cheaperForms } from "./cheaper-forms.ts";
import type { Driver } from "./drivers.ts";

const NOUNS = { maxItems: "list", maxProperties: "map", maxLength: "string" };
const IMPLICIT_NOTE =
  "A bound on a resource's name counts only if its schema declares apiVersion, kind, metadata.name and metadata.generateName.";
const NO_BOUND_HELPS =
  "no bound in the schema brings the cost within budget: simplify the rule, and avoid costly work on a value whose size the server cannot estimate, such as the result of string(), or a field written .namespace rather than .__namespace__";

function describe({ path, keyword, limit }: Driver): string {
  return limit === undefined
    ? `the unbounded ${NOUNS[keyword]} ${path}`
    : `the ${NOUNS[keyword]} ${path} (${keyword}: ${limit})`;
}

function yamlText(text: string): string {
  return /^[a-z][\w.-]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : JSON.stringify(text);
}

function patchOf({ spec }: Crd, { path, keyword, bound }: Bound): string {
  const selection = `groups: [${yamlText(spec.group)}], kinds: [${yamlText(spec.names.kind)}]`;
  return `  - { ${selection}, path: ${yamlText(path)}, set: { ${keyword}: ${bound} } }`;
}

function boundLines(crd: Crd, bounds: readonly Bound[]): string[] {
  const settings = bounds.map(
    ({ path, keyword, bound }) => `${keyword}: ${bound}${bounds.length > 1 ? ` on ${path}` : ""}`,
  );
  const change = bounds.some(({ limit }) => limit !== undefined) ? "A tighter" : "A new";
  return [
    `the cost comes from ${bounds.map(describe).join(" and ")}; it fits with ${settings.join(" and ")}`,
    ...(bounds.some(({ isImplicit }) => isImplicit) ? [IMPLICIT_NOTE] : []),
    `${change} bound is a breaking change for users whose objects exceed it. In a config, under patches:`,
    ...bounds.map((bound) => patchOf(crd, bound)),
  ];
}

/** The bounds that cure a cost, as a patch too, and the keywords that would do the rule's work for nothing. */
export function costHint(crd: Crd, bounds: readonly Bound[] | undefined, site?: RuleSite): string {
  return [...(bounds ? boundLines(crd, bounds) : [NO_BOUND_HELPS]), ...(site ? cheaperForms(site) : [])].join("\n");
}
