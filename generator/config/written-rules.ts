import type { Location } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { documentPathOf } from "../crd/path.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";
import { schemaNodes, versionSchemas } from "../crd/walk.ts";
import type { SchemaSite } from "./targets.ts";

export interface FoundRule extends SchemaSite {
  rule: ValidationRule;
  locate(): Location;
}

/** Every rule of every version, with the place of its text. */
export function rulesOf(crd: Located<Crd>): FoundRule[] {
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
