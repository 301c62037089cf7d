import type { JsonPath } from "../common/json.ts";

export interface Label {
  /** The whole key, with its domain. */
  key: string;
  except: readonly string[];
  type: "string" | "integer";
  values: readonly string[] | undefined;
  at: JsonPath;
}

export interface Domain {
  name: string;
  match: "suffix" | "subdomain";
  labels: readonly Label[];
  /** Whether the labels' `values` and `type` become rules too. */
  enforceValues: boolean;
  replace: boolean;
  at: JsonPath;
}

export interface DeniedLabel {
  key: string;
  except: readonly string[];
  replace: boolean;
  at: JsonPath;
}

/** Label rules judge a string itself, or the keys of a map. */
export type TargetShape = "string" | "map";

/** The part of the config that says which label is allowed where. */
export interface LabelPolicy {
  domains: readonly Domain[];
  deniedLabels: readonly DeniedLabel[];
}

/** Whether a domain has a say about a key. As in the rules, a key with no slash is all prefix. */
export function isInDomain(domain: Pick<Domain, "name" | "match">, key: string): boolean {
  const [prefix = ""] = key.split("/", 1);
  return domain.match === "suffix" ? prefix.endsWith(domain.name) : `.${prefix}`.endsWith(`.${domain.name}`);
}

/** The labels on a domain's list for a kind, which is the list in its rule. A denial may still refuse one. */
export function listedLabels(domain: Domain, kind: string): Label[] {
  return domain.labels.filter((label) => !label.except.includes(kind));
}

export function deniedLabelsFor(policy: LabelPolicy, kind: string): DeniedLabel[] {
  return policy.deniedLabels.filter((denied) => !denied.except.includes(kind));
}

/** Decides keys for a kind as all of its label rules do together. */
function keyJudge(policy: LabelPolicy, kind: string): (key: string) => boolean {
  const denied = new Set(deniedLabelsFor(policy, kind).map(({ key }) => key));
  const lists = policy.domains.map((domain) => ({
    domain,
    keys: new Set(listedLabels(domain, kind).map(({ key }) => key)),
  }));
  return (key) => !denied.has(key) && lists.every(({ domain, keys }) => keys.has(key) || !isInDomain(domain, key));
}

/** The labels of a domain that a kind may really use. */
export function allowedLabels(policy: LabelPolicy, domain: Domain, kind: string): Label[] {
  const isAllowed = keyJudge(policy, kind);
  return domain.labels.filter((label) => isAllowed(label.key));
}
