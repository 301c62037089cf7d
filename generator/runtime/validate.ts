import type { ValidateOptions, Validator, Verdict } from "../admission/types.ts";
import { createValidator } from "../cluster/judge.ts";

/** What a model embeds: its CRD with the one version, and the cluster to judge as. */
export interface Definition {
  kubernetes: string;
  crd: object;
}

/** The server's verdict, whose object has its type once it is `ok`. */
export type Validation<Stored> = Omit<Verdict, "ok" | "object"> &
  ({ ok: true; object: Stored } | { ok: false; object: Verdict["object"] });

/** The work of `validate<Kind>`. A definition is read at its first use, and keeps the validator made from it. */
export function validate<Stored>(
  definition: (() => Definition) & { validator?: Validator },
  value: unknown,
  options?: ValidateOptions,
): Validation<Stored> {
  if (!definition.validator) {
    const { crd, kubernetes } = definition();
    definition.validator = createValidator([crd], { kubernetes });
  }
  return definition.validator.validate(value, options) as Validation<Stored>;
}
