import {
  type DeniedLabel,
  type Domain,
  deniedLabelsFor,
  isInDomain,
  listedLabels,
  type TargetShape,
} from "../config/labels.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import { type InjectedRule, labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import type { SchemaSite } from "../crd/sites.ts";
import type { Crd, Schema, ValidationRule } from "../crd/types.ts";

/** A config, and the CRDs that were made from it. */
export interface Generated {
  config: Config;
  crds: readonly Crd[];
  injected: readonly InjectedRule[];
}

/** What one entry of the config asks of the keys at a target. */
export interface Demand {
  entry: Domain | DeniedLabel;
  allows: (key: string) => boolean;
  /** The rule that was injected for it. Its absence is a fault, which the proofs then show. */
  rule: ValidationRule | undefined;
}

/** A node that takes label rules. */
export interface LabelSite extends SchemaSite {
  shape: TargetShape;
  demands: Demand[];
  /** Where each rule that the config put in the CRDs came from. */
  origins: ReadonlyMap<ValidationRule, RuleOrigin>;
}

function demandsOf(config: Config, kind: string): Omit<Demand, "rule">[] {
  return [
    ...config.domains.map((entry) => {
      const listed = new Set(listedLabels(entry, kind).map(({ key }) => key));
      return { entry, allows: (key: string) => listed.has(key) || !isInDomain(entry, key) };
    }),
    ...deniedLabelsFor(config, kind).map((entry) => ({ entry, allows: (key: string) => key !== entry.key })),
  ];
}

/** The sites come from the config, not from what was injected, so that a rule that is missing is noticed. */
export function labelSites({ config, crds, injected }: Generated): LabelSite[] {
  const rulesAt = new Map<Schema, Map<object, ValidationRule>>();
  for (const { schema, origin, rule } of injected) {
    rulesAt.set(schema, (rulesAt.get(schema) ?? new Map()).set(origin.entry, rule));
  }
  const origins = new Map(injected.map(({ rule, origin }) => [rule, origin]));
  return crds
    .flatMap((crd) => labelTargets(config.targets, crd))
    .map((target) => {
      const rules = rulesAt.get(target.schema);
      const demands = demandsOf(config, target.crd.spec.names.kind);
      return {
        ...target,
        origins,
        demands: demands.map((demand) => ({ ...demand, rule: rules?.get(demand.entry) })),
      };
    });
}

export function describeEntry(entry: Demand["entry"]): string {
  return "key" in entry ? `the denied label ${JSON.stringify(entry.key)}` : `the domain ${JSON.stringify(entry.name)}`;
}

/** The rules of a node that someone wrote by hand, in the CRD or under `rules`. */
export function otherRules({ origins }: LabelSite, node: Schema): ValidationRule[] {
  return (node["x-kubernetes-validations"] ?? []).filter((rule) => (origins.get(rule)?.kind ?? "custom") === "custom");
}
