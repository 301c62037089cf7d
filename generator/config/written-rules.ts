import type { Location } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { documentPathOf } from "../crd/path.ts";
import { type SchemaSite, sitesOf } from "../crd/sites.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";

export interface FoundRule extends SchemaSite {
  rule: ValidationRule;
  locate(): Location;
}

/** Every rule of every version, with the place of its text. */
export function rulesOf(crd: Located<Crd>): FoundRule[] {
  return sitesOf(crd.value).flatMap((site) => {
    const rules = site.schema["x-kubernetes-validations"];
    return (Array.isArray(rules) ? rules : []).flatMap((rule, index) => {
      const locate = (): Location =>
        crd.locate([...documentPathOf(site.version.index, site.path), "x-kubernetes-validations", index, "rule"]);
      return stringAt(rule, ["rule"]) === undefined ? [] : { ...site, rule, locate };
    });
  });
}
