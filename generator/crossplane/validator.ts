import type { ClusterOptions, Validator } from "../admission/index.ts";
import { createValidator as validatorOfCrds } from "../cluster/judge.ts";
import { requireLists } from "../common/arguments.ts";
import { crdValuesOf } from "./derive.ts";

/** Judges objects as an API server with these CRDs would. An XRD stands for the CRDs that Crossplane derives. */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  requireLists({ crds });
  return validatorOfCrds(crds.flatMap(crdValuesOf), options);
}
