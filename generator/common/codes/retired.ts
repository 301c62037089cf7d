import type { Code } from "./index.ts";

/** Spellings that an earlier release gave, and that `ignore` still takes. */
export const RETIRED_CODES: ReadonlyMap<string, Code> = new Map([["crd-malformed", "malformed-crd"]]);
