import type { JsonPath } from "../../common/json.ts";
import type { Meaning } from "../../config/rule-origin.ts";
import type { NamedOptions } from "../../config/rules.ts";
import type { SchemaPath } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";

/** The node that a named rule is for. */
export interface Subject {
  root: Schema;
  path: SchemaPath;
  schema: Schema;
  /** The node is a map's values, and the rule is for this one of them. */
  key?: string | undefined;
  hasStatusSubresource: boolean;
  options: NamedOptions;
  /** Of the oldest Kubernetes to support. */
  kubernetes: Kubernetes;
  /** For a rule that does what it says, but hardly what its author wants. */
  warn(message: string, hint?: string): void;
}

/** One CEL rule. */
export interface Clause {
  /** The name of a file in `templates/rules`, and what it is filled with. */
  template: string;
  values: object;
  message: string;
  /** The field that a refusal points at, from the rule's node. */
  field?: readonly string[];
  reason?: string;
  /** The node that takes it, where that is below the `path` of its translation. */
  anchor?: SchemaPath;
}

/** What a named rule comes to at one node. */
export interface Translation extends Meaning {
  clauses: Clause[];
}

/** A named rule does not fit its node. `at` leads from the rule's key in the config to the part at fault. */
export class UnfitRuleError extends Error {
  readonly at: JsonPath;
  readonly hint: string | undefined;

  constructor(at: JsonPath, message: string, hint?: string) {
    super(message);
    this.at = at;
    this.hint = hint;
  }
}
