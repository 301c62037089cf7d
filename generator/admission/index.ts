export type { ClusterOptions } from "../kube/versions.ts";
export { LATEST_MINOR, OLDEST_MINOR, parseKubernetesVersion } from "../kube/versions.ts";
export { isRulesNotCheckedNote } from "./causes.ts";
export { checkCrd, findCrdCauses } from "./crd/index.ts";
export { judgeValue } from "./judge-value.ts";
export type * from "./types.ts";
