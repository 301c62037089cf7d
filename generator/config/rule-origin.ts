import type { Json, JsonPath } from "../common/json.ts";
import type { SchemaPath } from "../crd/path.ts";
import type { DeniedLabel, Domain, TargetShape } from "./labels.ts";
import type { CustomRule } from "./rules.ts";

/** A value of a node and, for an update, the value before. */
export interface Write {
  value: Json;
  old?: Json;
}

/** What a named rule asks of a node, said without CEL, so that its rules can be checked against it. */
export interface Meaning {
  path: SchemaPath;
  /** The nodes below `path` that it reads. */
  reads: readonly SchemaPath[];
  /** It compares a value with the one before, so a create always meets it. */
  isAboutUpdates?: boolean;
  cases(): Write[];
  /** Takes values that have their defaults. */
  holds(write: Write): boolean;
  /** Its CEL may refuse a value by ending in an error, since none that does not would fit the budget. */
  mayErr?: boolean;
}

export type RuleOrigin =
  | { kind: "domain"; entry: Domain; shape: TargetShape }
  | { kind: "denied"; entry: DeniedLabel; shape: TargetShape }
  | { kind: "custom"; entry: CustomRule }
  /** `subject` is the node that the entry names. */
  | { kind: "named"; entry: { at: JsonPath; replace: boolean }; subject: SchemaPath; meaning: Meaning };
