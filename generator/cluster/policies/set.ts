import type { Resource } from "../../admission/object/request.ts";
import type { LocatedVerdict } from "../../admission/types.ts";
import { groupBy } from "../../common/group.ts";
import { isObject, type Json, type JsonObject, jsonEquals, stringAt, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { CrdModel } from "../../crd/model.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Exchange, Policies, Review } from "../exchange.ts";
import { Kind, namespaceOf } from "../kind.ts";
import { Server } from "../server.ts";
import type { Outcome } from "../types.ts";
import { enforce, rulingsOn } from "./dispatch.ts";
import { NAMESPACE_TYPE, policyKinds } from "./kinds.ts";
import { targetsOf, versionSeen } from "./match.ts";
import { type BoundPolicy, bound, type Installed, type PolicySource } from "./source.ts";
import { BINDING_TYPE, type BindingSpec, isAdmissionKind, POLICY_TYPE, type PolicySpec } from "./spec.ts";

/** Why the server refuses a policy, a binding, or a ConfigMap or Namespace that one reads. */
export interface PolicyFault {
  document: Located;
  verdict: LocatedVerdict;
}

/** What is in a dump only because a server put it there. */
const FILLED_IN = ["resourceVersion", "uid", "managedFields", "creationTimestamp", "generation"];

function asWritten(value: Json): JsonObject {
  const object = value as JsonObject;
  if (!isObject(object.metadata)) return object;
  const kept = Object.entries(object.metadata).filter(([key]) => !FILLED_IN.includes(key));
  return { ...object, metadata: Object.fromEntries(kept) };
}

/** The policies among some files, with what they read. It stands for a cluster of which nothing else is known. */
export class PolicySet implements PolicySource, Policies {
  readonly server: Server;
  readonly isPartial = true;
  readonly crds: readonly CrdModel[];
  /** Where one name has several forms, a request must pass them all. */
  readonly policies: BoundPolicy[];
  readonly bindings: Installed<BindingSpec>[];
  readonly doubtful: { object: JsonObject; why: string }[] = [];
  readonly faults: PolicyFault[] = [];

  /** `crds` include those of the parameters, and the first of a kind counts. Documents of any other kind are passed over. */
  constructor(documents: readonly Located[], crds: readonly CrdModel[], kubernetes: Kubernetes) {
    this.server = new Server(kubernetes, policyKinds());
    for (const crd of crds.toReversed()) this.server.serve(new Kind(crd));
    this.crds = this.server.kinds.flatMap(({ crd, isBuiltIn }) => (isBuiltIn ? [] : crd)).reverse();
    this.bindings = this.#installed(documents, BINDING_TYPE);
    this.policies = bound(this.#installed<PolicySpec>(documents, POLICY_TYPE), this.bindings);
    const types = [NAMESPACE_TYPE, ...this.policies.flatMap(({ spec }) => spec.paramKind ?? [])];
    for (const kind of new Set(types.flatMap((type) => this.server.kindOf(type) ?? []))) {
      const ofKind = documents.filter(({ value }) => isObject(value) && this.server.kindOf(value) === kind);
      const keyOf = ({ value }: Located): string =>
        `${namespaceOf(value, kind)}/${stringAt(value, ["metadata", "name"])}`;
      for (const forms of groupBy(ofKind, keyOf).values()) this.#store(kind, forms);
    }
  }

  /** A warning is told through `onPolicy` alone, which says more of it than the server's words. */
  review(write: Review, exchange: Exchange): void {
    enforce(rulingsOn(write, exchange, this), write, exchange);
  }

  /** Those that may be run when an object of a CRD is created or updated. */
  on(crd: CrdModel): BoundPolicy[] {
    const targets = targetsOf(crd).filter(({ operation }) => operation !== "DELETE");
    return this.policies.filter((policy) => targets.some((target) => versionSeen(policy, target)));
  }

  #create(document: Located, object: JsonObject): Outcome {
    const verdict = this.server.fork().send({ verb: "create", object });
    if (verdict.causes.length + verdict.unknownFields.length > 0) this.faults.push({ document, verdict });
    return verdict;
  }

  #installed<Spec>(documents: readonly Located[], type: typeof POLICY_TYPE): Installed<Spec>[] {
    const found: Installed<Spec>[] = [];
    for (const document of documents.filter(({ value }) => isAdmissionKind(value, type.kind))) {
      // The versions before v1 have the same fields.
      const { causes, object } = this.#create(document, { ...asWritten(document.value), ...type });
      const [name = "", spec] = [stringAt(object, ["metadata", "name"]), object.spec as Spec];
      if (causes.length === 0 && !found.some((other) => other.name === name && jsonEquals(other.spec, spec)))
        found.push({ name, spec, document });
    }
    return found;
  }

  /** A custom resource is stored unjudged, as an old one may be. */
  #read(kind: Kind, document: Located): JsonObject | string {
    const object = asWritten(document.value);
    if (valueAt(object, ["sops", "mac"]) !== undefined) return "which is encrypted";
    if (!kind.endpoint(String(object.apiVersion))) return `whose CRD lacks ${object.apiVersion}`;
    if (!kind.isBuiltIn) return object;
    const { causes, object: created } = this.#create(document, object);
    return causes.length > 0 ? "which the server would refuse" : asWritten(created);
  }

  #store(kind: Kind, forms: readonly Located[]): void {
    const [first, ...others] = forms.map((form) => this.#read(kind, form));
    const read = others.every((other) => jsonEquals(other, first)) ? first : "which the input has in several forms";
    if (typeof read !== "string") this.server.seed(read as Resource, []);
    else for (const { value } of forms) this.doubtful.push({ object: value as JsonObject, why: read });
  }
}
