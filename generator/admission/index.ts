export { isRulesNotCheckedNote } from "./causes.ts";
export { checkCrd, findCrdProblems } from "./crd/index.ts";
export { createJudge, createValidator } from "./judge.ts";
export { judgeValue } from "./judge-value.ts";
export type * from "./types.ts";
export { LATEST_MINOR, OLDEST_MINOR, parseKubernetesVersion } from "./versions.ts";
