import type { Diagnostic } from "../common/diagnostic.ts";
import { isObject, type Json, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { counted } from "../common/wording.ts";
import { labelKeyError, labelValueError } from "../config/label-syntax.ts";
import { listedValueError } from "../config/label-values.ts";
import {
  collectFindings,
  itemsAt,
  type NodeSelection,
  type Note,
  readPool,
  TEMPLATE_SPEC,
  type WrittenRequirement,
} from "./pool.ts";
import {
  currentKey,
  HOSTNAME_LABEL,
  isRestricted,
  NODE_CLASS_LABEL,
  NODE_POOL_LABEL,
  type Provider,
} from "./providers.ts";
import { integerOf } from "./requirements.ts";

// What the controller's `RuntimeValidate` refuses.

const COMPARISONS = ["Gt", "Lt", "Gte", "Lte"];
const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", ...COMPARISONS];
const OWN_LABEL = `the label ${NODE_POOL_LABEL} is restricted: Karpenter sets it`;
const TAINTS = [...TEMPLATE_SPEC, "taints"];
const STARTUP_TAINTS = [...TEMPLATE_SPEC, "startupTaints"];
const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute", ""];

/** Labels that the config or the CRD allows by name. A later release of the provider, or a fork, may know them. */
export type ListedLabels = readonly { labels: readonly { key: string }[] }[];

export function isListed(domains: ListedLabels, key: string): boolean {
  return domains.some(({ labels }) => labels.some((label) => label.key === key));
}

function keyError(provider: Provider, domains: ListedLabels, key: string): string | undefined {
  if (provider.wellKnown.has(key)) return undefined;
  if (!isRestricted(provider, key)) return labelKeyError(key);
  if (isListed(domains, key) && key !== HOSTNAME_LABEL && !NODE_CLASS_LABEL.test(key)) return undefined;
  return `the label ${JSON.stringify(key)} is restricted${didYouMean(key, provider.wellKnown)}`;
}

function checkValueCount(provider: Provider, requirement: WrittenRequirement, note: Note): void {
  const { values, minValues, at } = requirement;
  const key = currentKey(provider, requirement.key);
  const known = provider.values.get(key);
  const usable = known ? values.filter((value) => known.includes(value)) : values;
  if (values[0] === undefined) {
    note([...at, "values"], "In needs at least one value");
  } else if (usable.length === 0) {
    note([...at, "values", 0], listedValueError({ key, values: known }, values[0]));
  } else if (usable.length < (minValues ?? 0)) {
    const found = counted(usable.length, usable.length < values.length ? "known value" : "value");
    note([...at, "minValues"], `minValues is ${minValues}, but the requirement has ${found}`);
  }
}

function checkRequirement(
  provider: Provider,
  domains: ListedLabels,
  requirement: WrittenRequirement,
  note: Note,
): void {
  const { key, operator, values, at } = requirement;
  const ofKey = keyError(provider, domains, currentKey(provider, key));
  if (ofKey) note([...at, "key"], ofKey);
  for (let index = 0; index < values.length; index++) {
    const ofValue = labelValueError(values[index] as string);
    if (ofValue) note([...at, "values", index], ofValue);
  }
  if (operator === "In") {
    checkValueCount(provider, requirement, note);
  } else if (!OPERATORS.includes(operator)) {
    note([...at, "operator"], `the operator ${JSON.stringify(operator)} is none of ${OPERATORS.join(", ")}`);
  } else if (COMPARISONS.includes(operator) && (values.length !== 1 || (integerOf(values[0]) ?? -1n) < 0n)) {
    note([...at, "values"], `${operator} needs one integer, of 0 or more`);
  }
}

function checkTaints(pool: Json, note: Note): void {
  const taints = itemsAt(pool, TAINTS).concat(itemsAt(pool, STARTUP_TAINTS));
  if (taints.length === 0) return;
  const seen = new Set<string>();
  for (const [taint, at] of taints) {
    const [key = "", value = "", effect = ""] = ["key", "value", "effect"].map((field) => stringAt(taint, [field]));
    note([...at, "key"], labelKeyError(key));
    // The controller holds a taint's value to the syntax of a key.
    if (value && labelKeyError(value)) note([...at, "value"], labelValueError(value));
    if (!EFFECTS.includes(effect)) note([...at, "effect"], `there is no effect ${JSON.stringify(effect)}`);
    const pair = `${key}:${effect}`;
    if (seen.has(pair)) note([...at, "key"], `the taint ${pair} stands twice among taints and startupTaints`);
    seen.add(pair);
  }
}

/** Why the controller never lets a NodePool become ready. */
export function poolRefusals(pool: Located, domains: ListedLabels, selection = readPool(pool)): Diagnostic[] {
  const { provider, labels, requirements } = selection;
  const hint = "The API server takes this NodePool, but Karpenter will not launch nodes from it.";
  return collectFindings(pool, "karpenter-refuses", hint, (note) => {
    labels.forEach(({ key, values, at }) => {
      note(at, key === NODE_POOL_LABEL ? OWN_LABEL : keyError(provider, domains, key), "key");
      note(at, labelValueError(values[0] as string));
    });
    checkTaints(pool.value, note);
    requirements.forEach((requirement) => {
      if (requirement.key === NODE_POOL_LABEL) note([...requirement.at, "key"], OWN_LABEL);
      checkRequirement(provider, domains, requirement, note);
    });
  });
}

/** Why the controller never applies a NodeOverlay. */
export function overlayRefusals(
  { manifest: overlay, provider, requirements }: NodeSelection,
  domains: ListedLabels,
): Diagnostic[] {
  const hint = "The API server takes this NodeOverlay, but Karpenter will not apply it.";
  return collectFindings(overlay, "karpenter-refuses", hint, (note) => {
    for (const requirement of requirements) {
      const { operator, values, at } = requirement;
      checkRequirement(provider, domains, requirement, note);
      if (operator === "NotIn" && values.length === 0) note([...at, "values"], "NotIn needs at least one value");
    }
    const capacity = valueAt(overlay.value, ["spec", "capacity"]);
    for (const name of Object.keys(isObject(capacity) ? capacity : {})) {
      if (!provider.resources.includes(name)) continue;
      note(["spec", "capacity", name], `the resource ${name} is restricted: instance types state it`, "key");
    }
  });
}
