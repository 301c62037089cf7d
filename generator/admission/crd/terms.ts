import type { Kubernetes } from "../../kube/versions.ts";
import type { Expression } from "../rules/compile.ts";
import type { DecodedCrd } from "./codec.ts";
import type { DecodedSchema } from "./decoded.ts";

/** A check that can be left out. The server leaves out most of them when the installed CRD fails them too. */
export type Requirement =
  | "atomicSetItems"
  | "caBundle"
  | "identifiableItems"
  | "knownReviewVersion"
  | "knownTypes"
  | "prunedDefaults"
  | "pruning"
  | "rules"
  | "schemas"
  | "structure";

/** What a CRD is held to. */
export interface Terms {
  kubernetes: Kubernetes;
  /** The installed CRD, in an upgrade. */
  old: DecodedCrd | undefined;
  waived: ReadonlySet<Requirement>;
  /** The expressions that the installed CRD has, anywhere. */
  storedExpressions: Record<Expression, ReadonlySet<string>>;
  /** Its schemas are known to be structural, which spares that check. */
  isKnownStructural?: boolean;
  /** The roots in the new CRD that equal those installed for their version. */
  unchangedSchemas: ReadonlySet<DecodedSchema>;
}

export function creationTerms(kubernetes: Kubernetes, ...waived: Requirement[]): Terms {
  return {
    kubernetes,
    old: undefined,
    waived: new Set(["caBundle", ...waived]),
    storedExpressions: { rule: new Set(), messageExpression: new Set() },
    unchangedSchemas: new Set(),
  };
}
