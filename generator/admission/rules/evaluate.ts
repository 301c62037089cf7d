import type { Program } from "../../cel/plan.ts";
import { CelError, type Value } from "../../cel/values.ts";
import { type Json, jsonEquals, valueAt } from "../../common/json.ts";
import { optionalOldSelf } from "../../crd/cel-bare.ts";
import { toCelValue } from "../../crd/cel-values.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { byteLength, trimSpace } from "../../kube/formats/text.ts";
import { showValue } from "../../kube/go-print.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { duplicate, forbidden, invalid, required } from "../causes.ts";
import { FieldPointer } from "../field-pointer.ts";
import type { Correlation } from "../object/correlation.ts";
import type { JudgeOptions, LocatedCause, RuleOutcome } from "../types.ts";
import { resolveFieldPath } from "./field-path.ts";
import type { ReadyRule, RuleTree } from "./tree.ts";

export interface Run extends Pick<JudgeOptions, "onRule" | "onRatchet"> {
  kubernetes: Kubernetes;
  causes: LocatedCause[];
  /** Negative once no further rule may run. */
  budget: number;
}

interface Subject {
  value: Json;
  stored: Json | undefined;
  tree: RuleTree;
  pointer: FieldPointer;
  /** If this is unchanged, a rule that does not read `oldSelf` may fail. */
  correlation: Correlation | undefined;
}

type Variables = { self: Value; oldSelf: Value | undefined };

const MAX_MESSAGE_BYTES = 5120;
const OVER_CALL_LIMIT = "operation cancelled: actual cost limit exceeded";
const NO_FURTHER_RULES = "no further validation rules will be run";
const OUT_OF_BUDGET = `failed due to running out of cost budget, ${NO_FURTHER_RULES}`;

/** Runs the rules of one node on one value. */
export function evaluateRules(subject: Subject, run: Run): void {
  const { value, stored, tree, pointer } = subject;
  if (!tree.declared) {
    const detail = "rule compiler initialization error: failed to convert to declType for CEL validation rules";
    run.causes.push(invalid(pointer, tree.node.type, detail));
    return;
  }
  if (run.budget === 0) {
    run.causes.push(invalid(pointer, tree.node.type, `validation ${OUT_OF_BUDGET}`));
    run.budget = -1;
    return;
  }
  const readsOld = stored !== undefined && tree.rules.some(({ compiled }) => compiled.usesOldSelf);
  const variables = {
    self: toCelValue(value, tree.view, run.kubernetes),
    oldSelf: readsOld ? toCelValue(stored, tree.view, run.kubernetes) : undefined,
  };
  const path = run.onRule ? pointer.path : [];
  const { rules } = tree;
  for (let index = 0; index < rules.length && run.budget >= 0; index++) {
    const { rule, compiled } = rules[index] as ReadyRule;
    let result: RuleOutcome["result"];
    if (compiled.error !== undefined) result = errored(rule, `rule compile error: ${compiled.error}`, subject, run);
    else if (compiled.usesOldSelf && stored === undefined && rule.optionalOldSelf !== true) continue;
    else result = evaluateRule(rule, compiled.program, variables, subject, run);
    if (result === "failed") {
      const cause = explain(rule, variables, subject, run);
      if (compiled.usesOldSelf || !isUnchanged(rule, subject)) run.causes.push({ ...cause, rule });
      else run.onRatchet?.(cause);
    }
    run.onRule?.({ schema: tree.node.schema, rule, path, result });
  }
}

function isUnchanged(rule: ValidationRule, { value, stored, correlation }: Subject): boolean {
  const places = rule["x-crdsmith-ratchets-on"];
  if (!Array.isArray(places)) return correlation?.unchanged ?? false;
  return stored !== undefined && places.every((place) => jsonEquals(valueAt(value, place), valueAt(stored, place)));
}

function errored(rule: ValidationRule, detail: string, { pointer, tree }: Subject, run: Run): "errored" {
  run.causes.push({ ...invalid(pointer, tree.node.type, detail), rule });
  return "errored";
}

/** Takes a cost from the budget, and tells whether there was enough. */
function spend(run: Run, cost: number): boolean {
  run.budget = cost > run.budget ? -1 : run.budget - cost;
  return run.budget >= 0;
}

function evaluateRule(
  rule: ValidationRule,
  program: Program,
  variables: Variables,
  subject: Subject,
  run: Run,
): RuleOutcome["result"] {
  const isOldOptional = rule.optionalOldSelf === true;
  const { value, cost } = program.evaluate(
    isOldOptional ? { ...variables, oldSelf: optionalOldSelf(variables.oldSelf) } : variables,
  );
  if (!spend(run, cost)) return errored(rule, `validation ${OUT_OF_BUDGET}`, subject, run);
  if (!(value instanceof CelError)) return value === true ? "passed" : "failed";
  const { message } = value;
  const name = trimSpace(rule.message || rule.rule);
  if (message.startsWith(OVER_CALL_LIMIT)) {
    run.budget = -1;
    return errored(
      rule,
      `'${message}': ${NO_FURTHER_RULES} due to call cost exceeds limit for rule: ${name}`,
      subject,
      run,
    );
  }
  const detail = message.startsWith("no such overload")
    ? `'${message}': call arguments did not match a supported operator, function or macro signature for rule: ${name}`
    : `${message} evaluating rule: ${name}`;
  return errored(rule, detail, subject, run);
}

function blamedPlace({ fieldPath }: ValidationRule, { pointer, tree }: Subject): FieldPointer {
  const found = fieldPath ? resolveFieldPath(fieldPath, tree.node, true) : undefined;
  if (typeof found !== "object") return pointer;
  return FieldPointer.at(pointer.child(found.pointer.field).field, [...pointer.path, ...found.pointer.path]);
}

function shownValue({ value, tree: { node } }: Subject, kubernetes: Kubernetes): Json | undefined {
  if (!kubernetes.has("valuesInRuleCauses")) return node.type;
  return node.type === "object" || node.type === "array" ? undefined : value;
}

/** The cause of a rule that is false. A `messageExpression` sees the plain `oldSelf`, even where it is optional. */
function explain(rule: ValidationRule, variables: Variables, subject: Subject, run: Run): LocatedCause {
  const pointer = blamedPlace(rule, subject);
  const { type } = subject.tree.node;
  let message = rule.message ? trimSpace(rule.message) : `failed rule: ${trimSpace(rule.rule)}`;
  const compiled = rule.messageExpression ? subject.tree.compile(rule, "messageExpression") : undefined;
  if (compiled && compiled.error === undefined) {
    const { value, cost } = compiled.program.evaluate(variables);
    if (!spend(run, cost)) return invalid(pointer, type, `messageExpression evaluation ${OUT_OF_BUDGET}`);
    if (value instanceof CelError && value.message.startsWith(OVER_CALL_LIMIT)) {
      run.budget = -1;
      const source = showValue(rule.messageExpression as string);
      return invalid(
        pointer,
        type,
        `${NO_FURTHER_RULES} due to call cost exceeds limit for messageExpression: ${source}`,
      );
    }
    const text = typeof value === "string" ? trimSpace(value) : "";
    if (text && !text.includes("\n") && byteLength(text) <= MAX_MESSAGE_BYTES) message = text;
  }
  const shown = shownValue(subject, run.kubernetes);
  switch (rule.reason) {
    case "FieldValueForbidden":
      return forbidden(pointer, message);
    case "FieldValueRequired":
      return required(pointer, message);
    case "FieldValueDuplicate":
      return duplicate(pointer, shown);
    default:
      return invalid(pointer, shown, message);
  }
}
