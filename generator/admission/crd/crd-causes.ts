import type { Code } from "../../common/codes/index.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { CrdCause, LocatedCause } from "../types.ts";

export function coded(code: Code, causes: readonly LocatedCause[]): CrdCause[] {
  return causes.map((cause) => ({ ...cause, code }));
}

/** Before 1.34 some details began by repeating the name of their field. */
export function worded(kubernetes: Kubernetes, formerSubject: string, detail: string): string {
  return kubernetes.has("shortDetails") ? detail : `${formerSubject} ${detail}`;
}
