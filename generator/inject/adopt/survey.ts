import type { Located } from "../../common/located.ts";
import { canonicalCel, ruleIdentity } from "../../config/rule-identity.ts";
import type { ConfigFile } from "../../config/shape.ts";
import { type FoundRule, rulesOf } from "../../config/written-rules.ts";
import { formatPath } from "../../crd/path.ts";
import type { SchemaSite } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";

export const RULES = "x-kubernetes-validations";

export type WrittenRule = NonNullable<ConfigFile["rules"]>[number];

/** A CRD as the scripts left it and, if it is known, as it was before. */
export interface Adoptee {
  patched: Located<Crd>;
  base: Located<Crd> | undefined;
}

export function kindOf({ crd }: SchemaSite): string {
  return crd.spec.names.kind;
}

/** The same for a node in each version. */
export function siteOf({ crd, path }: Pick<SchemaSite, "crd" | "path">): string {
  return `${crd.metadata.name} ${formatPath(path)}`;
}

/** The rules of `from` that `other` does not have at the same place. */
export function rulesBeyond(from: Located<Crd>, other: Located<Crd> | undefined): FoundRule[] {
  const fingerprint = (found: FoundRule): string => {
    const { rule, reason, fieldPath, optionalOldSelf } = found.rule;
    const meaning = [ruleIdentity(found.rule), canonicalCel(rule), reason, fieldPath, optionalOldSelf];
    return JSON.stringify([found.version.name, siteOf(found), ...meaning]);
  };
  const known = new Set(other && rulesOf(other).map(fingerprint));
  return rulesOf(from).filter((found) => !known.has(fingerprint(found)));
}
