import type { JsonObject } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Store } from "../store.ts";
import { BINDING_TYPE, type BindingSpec, POLICY_TYPE, type PolicySpec } from "./spec.ts";

/** A policy or a binding that a server has taken. */
export interface Installed<Spec> {
  name: string;
  /** Decoded, and with its defaults. */
  spec: Spec;
  /** Where it was written, if that was in a file. */
  document?: Located | undefined;
}

export interface BoundPolicy extends Installed<PolicySpec> {
  bindings: Installed<BindingSpec>[];
}

/** Where a request's policies come from, with their bindings, parameters and Namespaces. */
export interface PolicySource {
  server: Store;
  /** It holds only a part of a cluster: a parameter or Namespace that it lacks is unknown, not absent. */
  isPartial: boolean;
  policies: readonly BoundPolicy[];
  /** Parameters and Namespaces that were given, but cannot stand for the cluster's. `why` follows a name and a comma. */
  doubtful?: readonly { object: JsonObject; why: string }[];
}

export function bound(policies: Installed<PolicySpec>[], bindings: Installed<BindingSpec>[]): BoundPolicy[] {
  return policies.map((policy) => ({
    ...policy,
    bindings: bindings.filter(({ spec }) => spec.policyName === policy.name),
  }));
}

function storedOf<Spec>(server: Store, type: JsonObject): Installed<Spec>[] {
  const kind = server.kindOf(type);
  const stored = kind ? server.allStored(kind) : [];
  return stored.map(({ object: { metadata, spec } }) => ({ name: metadata.name ?? "", spec: spec as Spec }));
}

export function policiesOf(server: Store): BoundPolicy[] {
  const policies = storedOf<PolicySpec>(server, POLICY_TYPE);
  return policies.length > 0 ? bound(policies, storedOf(server, BINDING_TYPE)) : [];
}
