import { warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { formatJsonPath } from "../crd/path.ts";
import { dns1123LabelErrors, dns1123SubdomainErrors, qualifiedNameErrors } from "../kube/formats/names.ts";
import { checkShape } from "./check-shape.ts";
import { labelKeyError, labelValueError } from "./label-syntax.ts";
import { isWholeNumber, listedValueError } from "./label-values.ts";
import { isInDomain, type Label, type LabelPolicy } from "./labels.ts";
import {
  ANY_VALUE,
  affinityEntriesShape,
  type Operator,
  type PodSelector,
  type Policy,
  type WrittenEntry,
} from "./placement-shape.ts";
import type { ConfigReader } from "./reader.ts";
import type { Config } from "./types.ts";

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
function checkRequirement(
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

/** Kyverno keeps a policy's name in a label. */
const LONGEST_POLICY_NAME = 63;
const NAME_SYNTAX = 'lower-case letters, digits, "-" and "."';

function checkSelector(reader: ConfigReader, selector: PodSelector, at: JsonPath): void {
  const { annotations = {}, labels = {}, namespaces = [] } = selector;
  for (const key of Object.keys(annotations)) {
    // Unlike a label's, an annotation's prefix may have capitals.
    if (qualifiedNameErrors(key.toLowerCase()).length === 0) continue;
    reader.fail("malformed-label", [...at, "annotations", key], `${JSON.stringify(key)} is not a valid annotation key`);
  }
  for (const [key, value] of Object.entries(labels)) {
    const fault = labelKeyError(key) ?? (value === ANY_VALUE ? undefined : labelValueError(value));
    if (fault) reader.fail("malformed-label", [...at, "labels", key], fault);
  }
  for (const [index, name] of namespaces.entries()) {
    if (dns1123LabelErrors(name).length === 0) continue;
    const message = `no namespace can have the name ${JSON.stringify(name)}`;
    reader.fail("namespace-name", [...at, "namespaces", index], message, "List each name in full, with no wildcard.");
  }
}

function checkPolicy(reader: ConfigReader, labels: LabelPolicy, policy: Policy, at: JsonPath): void {
  if (policy.name.length > LONGEST_POLICY_NAME || dns1123SubdomainErrors(policy.name).length > 0) {
    const syntax = `at most ${LONGEST_POLICY_NAME} ${NAME_SYNTAX}`;
    reader.fail(
      "policy-name",
      [...at, "name"],
      `${JSON.stringify(policy.name)} is not a valid policy name (${syntax})`,
    );
  }
  checkSelector(reader, policy.when ?? {}, [...at, "when"]);
  checkSelector(reader, policy.unless ?? {}, [...at, "unless"]);
  checkRequirement(reader, labels, policy.require, [...at, "require"]);
  if (policy.alongside) checkRequirement(reader, labels, policy.alongside, [...at, "alongside"]);
}

export function checkAffinityEntry(reader: ConfigReader, labels: LabelPolicy, entry: WrittenEntry, at: JsonPath): void {
  const { affinityType, key, op, values, all, weight } = entry;
  if (affinityType === "Hard" && weight !== undefined) {
    reader.fail("affinity-entry", [...at, "weight"], "a Hard entry takes no weight", "Remove it, or make it Soft.");
  }
  if (all && (key || op || values)) {
    const message = "an entry has either `all`, or `key`, `op` and `values`, but not both";
    reader.fail("affinity-entry", at, message, "Move the expression into `all`.");
  } else if (all) {
    for (const [index, part] of all.entries()) {
      checkRequirement(reader, labels, { ...part, operator: part.op }, [...at, "all", index]);
    }
  } else if (key && op) {
    checkRequirement(reader, labels, { key, operator: op, values }, at);
  } else {
    reader.fail("affinity-entry", at, "an entry needs `key` and `op`, or a list of expressions under `all`");
  }
}

function checkWorkloadName(reader: ConfigReader, name: string, entries: unknown, at: JsonPath): void {
  if (dns1123SubdomainErrors(name).length === 0) return;
  const message = `no workload can have the name ${JSON.stringify(name)} (${NAME_SYNTAX}), so none will match`;
  const details = { ...reader.locate(at, "key"), field: formatJsonPath(at) };
  reader.diagnostics.push(warning("workload-name", message, details));
  // zod does not look under a key named __proto__, which is one of these names.
  const locate: Config["locate"] = (path = [], part = "value") => reader.locate([...at, ...path], part);
  checkShape(affinityEntriesShape, { value: entries, locate }, "config");
}

/** Reports to `reader` what the shape of `placement` cannot show. */
export function checkPlacement(reader: ConfigReader, config: LabelPolicy & Pick<Config, "placement">): void {
  const { policies = [], workloads = {} } = config.placement;
  const placed = policies.map((policy, index) => ({ policy, at: ["placement", "policies", index] }));
  for (const { policy, at } of placed) checkPolicy(reader, config, policy, at);
  reader.refuseDuplicates(placed, "duplicate-policy", ({ policy }) => `policy ${JSON.stringify(policy.name)}`);

  for (const [name, entries] of Object.entries(workloads)) {
    const at = ["placement", "workloads", name];
    checkWorkloadName(reader, name, entries, at);
    for (const [index, entry] of entries.entries()) checkAffinityEntry(reader, config, entry, [...at, index]);
  }
}
