import { warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { dns1123LabelErrors, dns1123SubdomainErrors, qualifiedNameErrors } from "../kube/formats/names.ts";
import { checkShape, formatJsonPath } from "./check-shape.ts";
import { labelKeyError, labelValueError } from "./label-syntax.ts";
import type { LabelPolicy } from "./labels.ts";
import { checkRequirement } from "./placement-requirements.ts";
import {
  ANY_VALUE,
  affinityEntriesShape,
  type PodSelector,
  type Policy,
  type WrittenEntry,
} from "./placement-shape.ts";
import type { ConfigReader } from "./reader.ts";
import type { Config } from "./types.ts";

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
