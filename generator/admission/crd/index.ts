import { valueAt } from "../../common/json.ts";
import { minorOf } from "../../kube/versions.ts";
import type { ValidationRule } from "../../schema/types.ts";
import { badRequest, serverFields } from "../causes.ts";
import type { Cause, ClusterOptions, CrdCause, LocatedCause } from "../types.ts";
import { DecodeError } from "../wire/copy.ts";
import { type DecodedCrd, decodeCrd } from "./codec.ts";
import { checkConversion } from "./conversion.ts";
import { coded } from "./crd-causes.ts";
import { checkCrdMetadata, checkNames } from "./names.ts";
import { checkVersions } from "./versions.ts";

const API_VERSION = "apiextensions.k8s.io/v1";
const KIND = "CustomResourceDefinition";

export interface CrdOptions extends ClusterOptions {
  /** The CRD that is installed, which makes this an upgrade. Without `status.storedVersions`, its storage version alone was stored. */
  old?: unknown;
}

/** Why a server would refuse a CRD; no cause if it would take it. */
export function checkCrd(crd: unknown, options: CrdOptions = {}): { causes: Cause[] } {
  return { causes: causesOf(crd, minorOf(options), false).map(serverFields) };
}

/** The causes of `checkCrd`, each with its place in the CRD as written, a code and, for cost, a hint. */
export function findCrdCauses(crd: unknown, options: CrdOptions = {}): CrdCause[] {
  return causesOf(crd, minorOf(options), true).map(({ rule: _decodedCopy, ...cause }) => {
    const rule = ruleAt(crd, cause);
    return rule ? { ...cause, rule } : cause;
  });
}

function ruleAt(crd: unknown, { path, code }: CrdCause): ValidationRule | undefined {
  if (!code.includes("rule") && code !== "schema-cost") return undefined;
  const list = path.findLastIndex(
    (step, index) => step === "x-kubernetes-validations" && typeof path[index + 1] === "number",
  );
  return list < 0 ? undefined : ((valueAt(crd, path.slice(0, list + 2)) ?? undefined) as ValidationRule | undefined);
}

function causesOf(document: unknown, minor: number, withHints: boolean): CrdCause[] {
  const crd = decodeCrd(document);
  if (crd instanceof DecodeError) {
    return coded("malformed-crd", [
      badRequest(crd.path, `${KIND} in version "v1" cannot be handled as a ${KIND}: ${crd.message}`),
    ]);
  }
  const wrongType = checkTypeFields(crd);
  if (wrongType) return coded("malformed-crd", [wrongType]);
  return [
    ...coded("invalid-metadata", checkCrdMetadata(crd)),
    ...coded("invalid-names", checkNames(crd.spec)),
    ...checkVersions(crd.spec, { minor, withHints }),
    ...coded("invalid-conversion", checkConversion(crd.spec)),
  ];
}

function checkTypeFields({ apiVersion = API_VERSION, kind = KIND }: DecodedCrd): LocatedCause | undefined {
  if (kind !== KIND) return badRequest(["kind"], `${kind} cannot be handled as a ${KIND}`);
  if (apiVersion === API_VERSION) return undefined;
  return badRequest(
    ["apiVersion"],
    `the API version in the data (${apiVersion}) does not match the expected API version (${API_VERSION})`,
  );
}
