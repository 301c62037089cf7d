export { checkCrd } from "./admission/index.ts";
export type { Cause, ValidateOptions, Validator, Verdict } from "./admission/types.ts";
export { createValidator } from "./cluster/judge.ts";
export { type Defined, define, type Inherited, type Input } from "./runtime/define.ts";
export type { Checked, Each } from "./runtime/labels.ts";
export type { Listed } from "./runtime/listed.ts";
export type { ObjectMeta, OwnerReference, WrittenMeta } from "./runtime/metadata.ts";
export type { Patch } from "./runtime/patch.ts";
export { type Definition, type Validation, validate } from "./runtime/validate.ts";
