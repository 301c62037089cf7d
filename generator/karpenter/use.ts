import type { Diagnostic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { createValueCheck } from "../config/label-values.ts";
import { groupKindOf } from "../config/selection.ts";
import type { Config } from "../config/types.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatJsonPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { createKarpenterCheck } from "./checks.ts";
import { type ClaimCluster, createClaimCheck } from "./claim-check.ts";

type Check = (resource: Located & { version: VersionModel }) => Diagnostic[];

/** These choose the provider, or tell taints apart, and so bear on findings at other places. */
const FAR_REACHING: readonly unknown[] = ["group", "kind", "effect"];

const isUnder = (field: string, above: string): boolean =>
  field.startsWith(above) && /^(?:[.[]|$)/.test(field.slice(above.length));

/** Whether a finding may be due to the value at a path: it is about that value, or about an item that has it. */
export function mayRestOn({ code, field = "" }: Diagnostic, path: JsonPath): boolean {
  if (FAR_REACHING.includes(path.at(-1))) return true;
  if (code === "contradictory-requirements") return path.includes("requirements") || path.includes("labels");
  const [item, place] = [/^.*?\[\d+\]/.exec(field)?.[0] ?? field, formatJsonPath(path)];
  return item === "" || isUnder(place, item) || isUnder(item, place);
}

/** What the server takes but nothing can use. The config's word on a value yields to Karpenter's. */
export function createUseCheck(config: Pick<Config, "domains" | "targets">, cluster: ClaimCluster): Check {
  const checks = new Map<Crd, Check>();
  function checkFor(crd: Crd): Check {
    const checkKarpenter = createKarpenterCheck(crd, config.domains, createClaimCheck(cluster));
    const checkValues = createValueCheck(config, groupKindOf(crd));
    const check: Check = (resource) => {
      const found = checkKarpenter?.(resource) ?? [];
      const ofConfig = checkValues(resource);
      if (ofConfig.length === 0) return found;
      return found.concat(ofConfig.filter(({ field }) => !found.some((one) => one.field === field)));
    };
    checks.set(crd, check);
    return check;
  }
  return (resource) => {
    const crd = resource.version.crd.document;
    return (checks.get(crd) ?? checkFor(crd))(resource);
  };
}
