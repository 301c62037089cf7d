export type { Cause, ClusterOptions, ValidateOptions, Validator, Verdict } from "./admission/index.ts";
export { checkCrd, createValidator } from "./admission/index.ts";
export type { Diagnostic } from "./common/diagnostic.ts";
export type { Json, JsonObject } from "./common/json.ts";
export { type GeneratedFile, type GenerateOptions, type GenerateResult, generate } from "./node/generate.ts";
export * from "./placement/index.ts";
