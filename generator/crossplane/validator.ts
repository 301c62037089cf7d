import type { ClusterOptions, Validator } from "../admission/index.ts";
import { createValidator as validatorOfCrds } from "../cluster/judge.ts";
import { requireLists } from "../common/arguments.ts";
import { isXrd } from "../crd/outline.ts";
import type { Crd } from "../crd/types.ts";
import { installedCrds } from "./derive.ts";

/** Judges objects as an API server with these CRDs would. An XRD stands for the CRDs that Crossplane derives. */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  requireLists({ crds });
  const derived = (xrd: unknown): Crd[] =>
    installedCrds({ value: xrd as Crd, locate: () => ({}) }).map(({ value }) => value);
  return validatorOfCrds(
    crds.flatMap((crd) => (isXrd(crd) ? derived(crd) : [crd])),
    options,
  );
}
