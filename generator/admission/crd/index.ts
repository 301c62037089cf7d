import { checkOptions, refuseText } from "../../common/arguments.ts";
import { valueAt } from "../../common/json.ts";
import type { ValidationRule } from "../../crd/types.ts";
import {
  type ClusterOptions,
  Kubernetes,
  kubernetesOf,
  LATEST_MINOR,
  OLDEST_MINOR,
  type VersionOptions,
} from "../../kube/versions.ts";
import { badRequest, serverFields } from "../causes.ts";
import type { Cause, CrdCause } from "../types.ts";
import { checkDecoded, readCrd } from "./check.ts";
import { coded } from "./crd-causes.ts";
import { creationTerms } from "./terms.ts";
import { upgradeTerms } from "./upgrade.ts";

export interface CrdOptions extends ClusterOptions {
  /** The installed CRD, which makes this an upgrade. Without `status.storedVersions`, only its storage version was stored. */
  old?: unknown;
}

type Check = (kubernetes: Kubernetes) => CrdCause[];

/** Why a server would refuse a CRD; no cause if it would take it. */
export function checkCrd(crd: unknown, options: CrdOptions = {}): { causes: Cause[] } {
  checkOptions(options, { kubernetes: "anything", old: "anything" });
  refuseText({ crd, old: options.old });
  return { causes: checkOf(readCrd(crd), options.old)(Kubernetes.named(options.kubernetes)).map(serverFields) };
}

/** The causes of `checkCrd`, each with its place in the CRD as written and a code. A hint names a version that has none. */
export function findCrdCauses(
  crd: unknown,
  options: VersionOptions & Pick<CrdOptions, "old"> = {},
  decoded = readCrd(crd),
): CrdCause[] {
  const kubernetes = kubernetesOf(options);
  const check = checkOf(decoded, options.old);
  const causes = check(kubernetes);
  const hint = causes.length > 0 ? otherVersionHint(check, kubernetes) : undefined;
  return causes.map(({ rule: _decodedCopy, ...cause }) => {
    const rule = ruleAt(crd, cause);
    return { ...cause, ...(rule && { rule }), ...(hint && { hint }) };
  });
}

function otherVersionHint(check: Check, kubernetes: Kubernetes): string | undefined {
  for (let later = kubernetes.minor + 1; later <= LATEST_MINOR; later++) {
    if (check(kubernetes.at(later)).length === 0)
      return `Kubernetes 1.${later} is the first version that takes this CRD.`;
  }
  const before = kubernetes.at(kubernetes.minor - 1);
  const takesBefore = before.minor >= OLDEST_MINOR && check(before).length === 0;
  return takesBefore ? `Kubernetes ${before} is the last version that takes this CRD.` : undefined;
}

function ruleAt(crd: unknown, { path, code }: CrdCause): ValidationRule | undefined {
  if (!code.includes("rule") && code !== "schema-cost") return undefined;
  const list = path.findLastIndex(
    (step, index) => step === "x-kubernetes-validations" && typeof path[index + 1] === "number",
  );
  return list < 0 ? undefined : ((valueAt(crd, path.slice(0, list + 2)) ?? undefined) as ValidationRule | undefined);
}

function checkOf(crd: ReturnType<typeof readCrd>, oldDocument: unknown): Check {
  if ("reason" in crd) return () => coded("malformed-crd", [crd]);
  if (oldDocument === undefined || oldDocument === null)
    return (kubernetes) => checkDecoded(crd, creationTerms(kubernetes));
  const old = readCrd(oldDocument);
  if ("reason" in old)
    return () => coded("malformed-crd", [badRequest([], `the old CRD is unreadable: ${old.message}`)]);
  return (kubernetes) => checkDecoded(crd, upgradeTerms(old, crd, kubernetes));
}
