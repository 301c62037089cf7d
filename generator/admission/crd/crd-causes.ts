import type { CrdCause, CrdCauseCode, LocatedCause } from "../types.ts";

export function coded(code: CrdCauseCode, causes: readonly LocatedCause[]): CrdCause[] {
  return causes.map((cause) => ({ ...cause, code }));
}

/** Before 1.34 some details began by repeating the name of their field. */
export function worded(minor: number, formerSubject: string, detail: string): string {
  return minor < 34 ? `${formerSubject} ${detail}` : detail;
}
