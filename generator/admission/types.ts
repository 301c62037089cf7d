import type { Expr } from "../cel/ast.ts";
import type { CelType } from "../cel/types.ts";
import type { Value } from "../cel/values.ts";
import type { Code } from "../common/codes/index.ts";
import type { Json, JsonObject, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { VersionOptions } from "../kube/versions.ts";

/** One reason for a refusal, as the API server gives it. */
export interface Cause {
  field: string;
  reason: string;
  message: string;
}

/** Server-side apply, or kubectl's client-side three-way merge. */
export type ApplyMode = "server" | "client";

export interface ValidateOptions {
  /** The stored object, which makes the request an update. */
  old?: unknown;
  /** "status" when that subresource is written. */
  subresource?: string | undefined;
  /**
   * Judges an apply, not a create or replace. An `old` with a `uid`, `managedFields` or the last-applied annotation is
   * the live object, and keeps the fields that others wrote. Any other is the manifest that the same client applied last.
   */
  apply?: ApplyMode | undefined;
  /** The client's field manager, for a server-side apply to an object that several have applied. */
  manager?: string | undefined;
}

export interface Verdict {
  /** There is no cause and no unknown field. */
  ok: boolean;
  causes: Cause[];
  /** The paths that the server would prune. */
  unknownFields: string[];
  /** The object as it would be stored: pruned and defaulted. */
  object: JsonObject;
}

export interface Validator {
  validate(object: unknown, options?: ValidateOptions): Verdict;
}

/** A cause with what the server's answer leaves out: its exact place, in the object or in the CRD document. */
export interface LocatedCause extends Cause {
  path: JsonPath;
  /** The rule that gave it, when one did. */
  rule?: ValidationRule | undefined;
  /** The part of a ValidatingAdmissionPolicy that gave it, when one did. */
  policy?: PolicyOutcome | undefined;
  /** What to do about it, such as the bound that would bring a rule within its budget. */
  hint?: string | undefined;
}

export interface LocatedVerdict {
  causes: LocatedCause[];
  unknownFields: { field: string; path: JsonPath }[];
  object: JsonObject;
}

/** A cause with the reason "Unknowable" is no refusal: it says that the input cannot show the verdict. */
export interface Judgement extends LocatedVerdict {
  /** The server's, but for those about unknown fields. */
  warnings: string[];
}

/** One evaluation of a rule. `schema` and `rule` are the very objects of the CRD that was given. */
export interface RuleOutcome {
  schema: Schema;
  rule: ValidationRule;
  /** The place in the object of the value that the rule judged. */
  path: JsonPath;
  result: "passed" | "failed" | "errored";
}

/** What one part of a ValidatingAdmissionPolicy made of a request. */
export interface PolicyOutcome {
  policy: string;
  binding: string | undefined;
  /** The policy as it was written, if that was in a file. */
  document?: Located | undefined;
  /** The part's place in the policy, such as `spec.validations[0].expression`. */
  path: JsonPath;
  result: "passed" | "failed" | "errored" | "undecided";
  /** What the server does about it, or would do if an undecided one failed. */
  action: "deny" | "warn" | "none";
  /** The policy's own words; for an undecided one, the name of what is unknown. */
  message: string;
  /** What an undecided one says if it applies, where that is known. */
  ifApplied?: string;
  /** The expression with what it read, unless it passed. */
  condition?: {
    expr: Expr;
    types: Readonly<Record<string, CelType>>;
    values: Readonly<Record<string, Value | undefined>>;
    /** What each of the policy's `variables` stands for. */
    definitions: ReadonlyMap<string, Expr>;
  };
}

/** A value that the storage version drops or changes. */
export interface StorageLoss {
  path: JsonPath;
  /** What is read back in its place, if anything. */
  stored: Json | undefined;
  version: string;
}

export interface JudgeOptions extends ValidateOptions {
  onLoss?: ((loss: StorageLoss) => void) | undefined;
  onRule?: ((outcome: RuleOutcome) => void) | undefined;
  /** With it, an undecided policy does not stop the request, so the listener must report that. */
  onPolicy?: ((outcome: PolicyOutcome) => void) | undefined;
  /** The places whose values are stand-ins. A policy that depends on one is undecided. */
  unknown?: readonly JsonPath[] | undefined;
  /** A rule failed on a value that an update leaves as it was. The server only warns of that. */
  onRatchet?: ((cause: LocatedCause) => void) | undefined;
}

export interface ValueOptions extends VersionOptions, Pick<JudgeOptions, "onRule"> {
  /** The stored value, which makes it an update. */
  old?: Json | undefined;
  /** The node is a version's root, where rules see `apiVersion`, `kind` and `metadata.name`. */
  isRoot?: boolean | undefined;
}

/** The validator as the commands use it; `createValidator` is the same with the server's fields alone. */
export interface Judge {
  judge(object: unknown, options?: JudgeOptions): Judgement;
  /**
   * True only of a new object that a create and a server-side apply both store as it is written, with no warning. It is
   * far quicker than `judge`, but false says nothing.
   */
  takesPlainly(object: Json): boolean;
  /** The options of the same client's next request, whose `old` is what this one leaves. */
  after(object: unknown, options: ValidateOptions): ValidateOptions;
  /** Why server-side apply would refuse an object that `judge` accepts as a create or replace. */
  serverApplyCauses(object: unknown, options?: ValidateOptions): LocatedCause[];
}

export interface CrdCause extends LocatedCause {
  code: Code;
}
