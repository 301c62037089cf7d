import { warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { formatJsonPath } from "./check-shape.ts";
import { labelKeyError, labelValueError } from "./label-syntax.ts";
import { isWholeNumber, listedValueError } from "./label-values.ts";
import type { Label } from "./labels.ts";
import { isInDomain, type LabelPolicy } from "./labels.ts";
import type { Operator } from "./placement-shape.ts";
import type { ConfigReader } from "./reader.ts";

interface WrittenRequirement {
  key: string;
  operator: Operator;
  values?: readonly string[] | undefined;
}

function isComparison(operator: Operator): boolean {
  return operator === "Gt" || operator === "Lt";
}

function countError(operator: Operator, count: number): string | undefined {
  if (operator === "In" || operator === "NotIn") return count > 0 ? undefined : `${operator} needs at least one value`;
  if (isComparison(operator)) return count === 1 ? undefined : `${operator} takes exactly one value, but has ${count}`;
  return count === 0 ? undefined : `${operator} takes no values`;
}

function valueError(operator: Operator, value: string, label: Label | undefined): string | undefined {
  const quoted = JSON.stringify(value);
  if (isComparison(operator)) {
    return isWholeNumber(value) ? undefined : `${operator} needs an integer from 0 to 2^63 - 1, but has ${quoted}`;
  }
  return (label && listedValueError(label, value)) ?? labelValueError(value);
}

function checkKey(reader: ConfigReader, labels: LabelPolicy, key: string, at: JsonPath): void {
  const quoted = JSON.stringify(key);
  const malformed = labelKeyError(key);
  const domains = labels.domains.filter((domain) => isInDomain(domain, key));
  const refusing = domains.find((domain) => !domain.labels.some((label) => label.key === key));
  // A label that some kind may still carry reaches nodes, so pods may select on it.
  const isDenied = labels.deniedLabels.some((denied) => denied.key === key && denied.except.length === 0);
  if (malformed) {
    reader.fail("malformed-label", at, malformed);
  } else if (refusing) {
    const allowed = refusing.labels.map((label) => label.key);
    const message = `the domain "${refusing.name}" does not allow the label ${quoted}${didYouMean(key, allowed)}`;
    reader.fail("restricted-label", at, message, "Use one of the domain's labels, or add this one to its list.");
  } else if (isDenied && domains.length > 0) {
    reader.fail("restricted-label", at, `the label ${quoted} is denied, which wins over its domain's list`);
  } else if (isDenied) {
    const message = `the label ${quoted} is denied, so only nodes that get it by other means can carry it`;
    reader.diagnostics.push(warning("denied-label", message, { ...reader.locate(at), field: formatJsonPath(at) }));
  }
}

/** Checks a node requirement against Kubernetes' syntax, and against what the domains say of its label. */
export function checkRequirement(
  reader: ConfigReader,
  labels: LabelPolicy,
  { key, operator, values = [] }: WrittenRequirement,
  at: JsonPath,
): void {
  checkKey(reader, labels, key, [...at, "key"]);
  const label = labels.domains.flatMap((domain) => domain.labels).find((listed) => listed.key === key);
  if (isComparison(operator) && label?.values?.some(isWholeNumber) === false) {
    reader.fail("placement-values", [...at, "key"], `${operator} compares integers, but no value of ${key} is one`);
  }
  const miscounted = countError(operator, values.length);
  if (miscounted) {
    reader.fail("placement-values", [...at, "values"], miscounted);
    return;
  }
  for (const [index, value] of values.entries()) {
    const fault = valueError(operator, value, label);
    if (fault) reader.fail("placement-values", [...at, "values", index], fault);
  }
}
