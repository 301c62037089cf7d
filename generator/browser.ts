// The package's root, less what needs a disk.

export type { CrdOptions } from "./admission/crd/index.ts";
export type { Cause, ClusterOptions, ValidateOptions, Validator, Verdict } from "./admission/index.ts";
export { checkCrd } from "./admission/index.ts";
export type { ApplyMode } from "./admission/types.ts";
export { createCluster } from "./cluster/index.ts";
export type { Cluster, ClusterAnswer, ClusterRequest } from "./cluster/types.ts";
export { type DiffCrdsResult, diffCrds } from "./commands/diff/crds.ts";
export { lintCrds } from "./commands/lint/crds.ts";
export { createValidator } from "./commands/validate/validator.ts";
export type { Code } from "./common/codes/index.ts";
export type { Diagnostic } from "./common/diagnostic.ts";
export type { Json, JsonObject } from "./common/json.ts";
export type { Change, Witness } from "./diff/types.ts";
export * from "./placement/index.ts";
export { type ParsedManifests, parseManifests } from "./workspace/parse-manifests.ts";
