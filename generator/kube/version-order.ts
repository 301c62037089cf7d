import { compareText } from "../common/json.ts";

function rankOf(name: string): number[] {
  const [, major, stage, minor] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(name) ?? [];
  return major ? [stage ? ["alpha", "beta"].indexOf(stage) : 2, Number(major), Number(minor ?? 0)] : [-1, 0, 0];
}

/** Orders the versions of an API as Kubernetes prefers them: v2, v1, v1beta2, v1beta1, v2alpha1, then any other name. */
export function compareVersions(a: string, b: string): number {
  const [mine, theirs] = [rankOf(a), rankOf(b)];
  return mine.map((part, index) => (theirs[index] as number) - part).find(Boolean) ?? compareText(a, b);
}
