import { judgeValue } from "../../admission/index.ts";
import { literalValue } from "../../analysis/clues.ts";
import { contradict } from "../../analysis/contradiction.ts";
import { ruleScope } from "../../analysis/reads.ts";
import type { Expr } from "../../cel/ast.ts";
import { groupBy } from "../../common/group.ts";
import { formatPath } from "../../crd/path.ts";
import { type ParsedRule, rulesOn } from "../../crd/rules.ts";
import type { NodeSite, RuleSite } from "../../crd/sites.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { LintCheck, LintWarning } from "../check.ts";
import { expressionsOf } from "../cost/expressions.ts";
import { whyOutOfBounds } from "./bounds.ts";
import { type Facets, facetsAt, withAllOf } from "./facets.ts";
import { type Holder, whyNoFields } from "./fields.ts";
import { whyNoMatch } from "./patterns.ts";
import { fewValues, whyNoneListed } from "./scalars.ts";

const HINT = "Loosen one of the checks that contradict each other.";

export function holderAt({ root, node, path }: NodeSite): Holder {
  // A list hands the preserving on to its items.
  const above =
    path.at(-1)?.kind === "items"
      ? nodesOn(root, path).slice(path.findLastIndex(({ kind }) => kind !== "items") + 1)
      : [node];
  const last = path.at(-1);
  const isMetadata =
    last?.kind === "property" &&
    last.name === "metadata" &&
    (path.length === 1 || nodesOn(root, path).at(-2)?.embedded);
  return {
    isOpen: Boolean(isMetadata || node.allowsOtherKeys || above.some(({ preservesUnknown }) => preservesUnknown)),
    isResource: path.length === 0 || node.embedded,
  };
}

function whyNoValue(site: NodeSite, facets: Facets, kubernetes: Kubernetes): string | undefined {
  return (
    whyOutOfBounds(facets) ??
    (site.node.type === "object"
      ? whyNoFields(facets, holderAt(site))
      : (whyNoneListed(facets, kubernetes) ?? whyNoMatch(facets, kubernetes)))
  );
}

/** Also where each alternative of an `anyOf` or a `oneOf` contradicts the rest. */
function whyNoAlternative(site: NodeSite, facets: Facets, kubernetes: Kubernetes): string | undefined {
  for (const facet of facets) {
    for (const keyword of ["anyOf", "oneOf"] as const) {
      const isDead = (branch: Facets[0]): unknown => whyNoValue(site, [...facets, ...withAllOf(branch)], kubernetes);
      if (facet[keyword].length > 0 && facet[keyword].every(isDead))
        return `each alternative of its ${keyword} contradicts the other keywords`;
    }
  }
  return undefined;
}

function warning({ root, node, path }: NodeSite, why: string): Pick<LintWarning, "message" | "hint"> {
  const step = path.at(-1);
  const isRequired = step?.kind === "property" && nodesOn(root, path).at(-2)?.required.includes(step.name);
  const holder = path.length > 1 ? `every ${formatPath(path.slice(0, -1))}` : "every object";
  const effect = isRequired && !node.nullable ? `, so ${holder} is refused` : "";
  return { message: `no value ${node.nullable ? "but null " : ""}can pass${effect}: ${why}`, hint: HINT };
}

/** `not: {}` and the rule `false` are the ways to forbid a field on purpose. */
function isForbidden({ node }: NodeSite): boolean {
  const refusesAll = node.not !== undefined && Object.keys(node.not.schema).length === 0;
  return refusesAll || rulesOn(node).some(({ expr }) => expr && literalValue(expr) === false);
}

export const contradictoryKeywords: LintCheck = {
  code: "impossible-value",
  run: ({ nodes, kubernetes }) =>
    nodes.flatMap((site) => {
      const facets = facetsAt(site);
      const why = whyNoValue(site, facets, kubernetes) ?? whyNoAlternative(site, facets, kubernetes);
      return why && !isForbidden(site) ? { ...warning(site, why), path: site.at } : [];
    }),
};

/** Whether some rules of a node and its keywords are proved to refuse every value. */
function refuseAll(site: NodeSite, rules: readonly ParsedRule[], kubernetes: Kubernetes): boolean {
  const { node, path } = site;
  const values = fewValues(facetsAt(site));
  if (values) {
    const schema = { ...node.schema, "x-kubernetes-validations": rules.map(({ written }) => written) };
    return values.every((value) => judgeValue(schema, value, { kubernetes }).length > 0);
  }
  const exprs = rules.map(({ canonical }) => canonical as Expr);
  return contradict(exprs, ruleScope({ rule: "" }, node, path.length === 0));
}

function ruleWarnings(sites: readonly RuleSite[], kubernetes: Kubernetes): LintWarning[] {
  const site = sites[0] as RuleSite;
  let needed = rulesOn(site.node).filter((rule) => rule.expr && !rule.usesOldSelf);
  if (needed.length === 0 || !refuseAll(site, needed, kubernetes) || isForbidden(site)) return [];
  for (const rule of needed) {
    const others = needed.filter((other) => other !== rule);
    if (refuseAll(site, others, kubernetes)) needed = others;
  }
  // If no rule is needed, the keywords have their own warning. One that does not compile has its error.
  const blamed = sites.findLast(({ rule }) => needed.includes(rule));
  if (!blamed || expressionsOf(blamed, kubernetes).length === 0) return [];
  const names = needed.map(({ name }) => `the ${name}`).join(" and ");
  return [{ ...warning(site, `none that the keywords allow meets ${names}`), path: blamed.ruleAt }];
}

export const contradictoryRules: LintCheck = {
  code: "impossible-value",
  run: ({ rules, kubernetes }) =>
    [...groupBy(rules, ({ at }) => at.join("\n")).values()].flatMap((sites) => ruleWarnings(sites, kubernetes)),
};
