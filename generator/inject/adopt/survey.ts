import type { Location } from "../../common/diagnostic.ts";
import { stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { canonicalCel, ruleIdentity } from "../../config/rule-identity.ts";
import type { SchemaPlace } from "../../config/targets.ts";
import { documentPathOf, formatPath } from "../../schema/path.ts";
import type { Crd, ValidationRule } from "../../schema/types.ts";
import { schemaNodes, versionSchemas } from "../../schema/walk.ts";

/** A CRD as the scripts left it and, if it is known, as it was before. */
export interface Adoptee {
  patched: Located<Crd>;
  base: Located<Crd> | undefined;
}

export interface FoundRule extends SchemaPlace {
  rule: ValidationRule;
  locate(): Location;
}

export function kindOf({ crd }: SchemaPlace): string {
  return crd.spec.names.kind;
}

/** The same for a node in each version. */
export function siteOf(place: SchemaPlace): string {
  return `${kindOf(place)} ${formatPath(place.path)}`;
}

function rulesOf(crd: Located<Crd>): FoundRule[] {
  return versionSchemas(crd.value).flatMap(({ version, index: versionIndex, root }) =>
    schemaNodes(root).flatMap(({ schema, path }) => {
      const rules = schema["x-kubernetes-validations"];
      return (Array.isArray(rules) ? rules : []).flatMap((rule, index) => {
        const locate = (): Location =>
          crd.locate([...documentPathOf(versionIndex, path), "x-kubernetes-validations", index, "rule"]);
        const place = { crd: crd.value, version: version.name, versionIndex, path, schema };
        return stringAt(rule, ["rule"]) === undefined ? [] : { ...place, rule, locate };
      });
    }),
  );
}

/** The rules of `from` that `other` does not have at the same place. */
export function rulesBeyond(from: Located<Crd>, other: Located<Crd> | undefined): FoundRule[] {
  const fingerprint = (found: FoundRule): string => {
    const { rule, reason, fieldPath, optionalOldSelf } = found.rule;
    const meaning = [ruleIdentity(found.rule), canonicalCel(rule), reason, fieldPath, optionalOldSelf];
    return JSON.stringify([found.version, siteOf(found), ...meaning]);
  };
  const known = new Set(other && rulesOf(other).map(fingerprint));
  return rulesOf(from).filter((found) => !known.has(fingerprint(found)));
}
