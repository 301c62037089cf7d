import { reportProgress } from "../../../common/progress.ts";
import type { Declared } from "../../../crd/cel-types.ts";
import { sharedStructuralOf } from "../../../crd/structural.ts";
import type { ValidationRule } from "../../../crd/types.ts";
import { trimSpace } from "../../../kube/formats/text.ts";
import type { Kubernetes } from "../../../kube/versions.ts";
import { invalid, notSupported, required } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import { compileExpression, compileStored, type Expression } from "../../rules/compile.ts";
import { resolveFieldPath } from "../../rules/field-path.ts";
import type { CrdCause, LocatedCause } from "../../types.ts";
import type { CostedExpression, Location } from "../cost/estimate.ts";
import { coded, worded } from "../crd-causes.ts";
import type { DecodedSchema } from "../decoded.ts";
import { dumpRule } from "../dump.ts";
import type { Terms } from "../terms.ts";
import { findUnsupported } from "./unsupported.ts";

const REASONS = ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

const hasLineBreak = (text: string): boolean => /[\n\r]/.test(text);

function checkTexts(
  { rule, message = "" }: ValidationRule,
  pointer: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause | undefined {
  const at = pointer.child("message");
  if (!trimSpace(rule)) return required(pointer.child("rule"), "rule is not specified");
  if (message && !trimSpace(message))
    return invalid(at, message, worded(kubernetes, "message", "must be non-empty if specified"));
  if (hasLineBreak(trimSpace(message)))
    return invalid(at, message, worded(kubernetes, "message", "must not contain line breaks"));
  if (!message && hasLineBreak(trimSpace(rule)))
    return required(at, "message must be specified if rule contains line breaks");
  return undefined;
}

function fieldPathComplaints(fieldPath: string, schema: DecodedSchema, kubernetes: Kubernetes): string[] {
  const leadsNowhere =
    typeof resolveFieldPath(fieldPath, sharedStructuralOf(schema, kubernetes), true) === "string" &&
    !findUnsupported(schema);
  return [
    ...(trimSpace(fieldPath) ? [] : ["must be non-empty if specified"]),
    ...(hasLineBreak(fieldPath) ? ["must not contain line breaks"] : []),
    ...(leadsNowhere ? ["must be a valid path"] : []),
  ];
}

/** The checks of a rule that need no compiler. */
export function checkRuleFields(
  rule: ValidationRule,
  schema: DecodedSchema,
  pointer: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const { messageExpression, reason, fieldPath } = rule;
  const ownCauses = [checkTexts(rule, pointer, kubernetes)].filter((cause) => cause !== undefined);
  if (messageExpression && !trimSpace(messageExpression)) {
    ownCauses.push(required(pointer.child("messageExpression"), "messageExpression must be non-empty if specified"));
  }
  if (reason !== undefined && !REASONS.includes(reason))
    ownCauses.push(notSupported(pointer.child("reason"), reason, REASONS));
  for (const complaint of fieldPath ? fieldPathComplaints(fieldPath, schema, kubernetes) : []) {
    ownCauses.push(
      invalid(pointer.child("fieldPath"), fieldPath as string, worded(kubernetes, "fieldPath", complaint)),
    );
  }
  return ownCauses;
}

/** What a rule is compiled against. */
interface RuleContext {
  self: Declared;
  location: Location;
  /** The outermost list above whose items cannot be paired with stored ones. */
  unpairedFrom: FieldPointer | undefined;
  terms: Terms;
}

/** Compiles a rule, and gives its causes and the expressions whose cost is to be counted. */
export function compileRule(
  rule: ValidationRule,
  pointer: FieldPointer,
  context: RuleContext,
): { causes: CrdCause[]; expressions: CostedExpression[] } {
  const { self, location, unpairedFrom, terms } = context;
  reportProgress("Checking rules");
  const failures: LocatedCause[] = [];
  const expressions: CostedExpression[] = [];
  const compile = (which: Expression): boolean => {
    const isStored = terms.storedExpressions[which].has(rule[which] ?? "");
    const compiled = (isStored ? compileStored : compileExpression)(rule, which, self, terms.kubernetes);
    if (compiled.error !== undefined) failures.push(invalid(pointer.child(which), dumpRule(rule), compiled.error));
    else expressions.push({ which, pointer: pointer.child(which), checked: compiled.checked, self, location });
    return compiled.usesOldSelf;
  };
  const usesOldSelf = compile("rule");
  if (failures.length === 0 && rule.messageExpression) compile("messageExpression");
  const misuses: LocatedCause[] = [];
  if (usesOldSelf && unpairedFrom) {
    const detail = `oldSelf cannot be used on the uncorrelatable portion of the schema within ${unpairedFrom.field}`;
    misuses.push(invalid(pointer.child("rule"), rule.rule, detail));
  }
  if (!usesOldSelf && rule.optionalOldSelf !== undefined) {
    misuses.push(
      invalid(pointer.child("optionalOldSelf"), rule.optionalOldSelf, "may not be set if oldSelf is not used in rule"),
    );
  }
  return { causes: [...coded("rule-compile", failures), ...coded("invalid-rule", misuses)], expressions };
}
