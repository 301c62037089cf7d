import type { Resource } from "../../admission/object/request.ts";
import type { PolicyOutcome } from "../../admission/types.ts";
import { Unknown, type Value } from "../../cel/values.ts";
import { type JsonObject, valueAt } from "../../common/json.ts";
import { BareMap } from "../../crd/cel-bare.ts";
import type { VersionModel } from "../../crd/model.ts";
import { BuiltInKinds } from "../../kube/built-in-kinds.ts";
import type { Exchange } from "../exchange.ts";
import type { Server } from "../server.ts";
import { fromStored } from "../storage.ts";
import { compilePolicy } from "./compile.ts";
import { type Decision, inDoubt, PartlyKnownMap, type PolicyInputs, PolicyRun } from "./evaluate.ts";
import { activeNamespace, NAME_LABEL, NAMESPACE_TYPE } from "./kinds.ts";
import { allOf, type Labels, labelsOf, matchedVersion, selects, type Target } from "./match.ts";
import { BINDING_TYPE, type BindingSpec, type MatchResources, POLICY_TYPE, type PolicySpec } from "./spec.ts";

/** A write as validating admission sees it: in the version that was asked for, and as a Scale for that subresource. */
export interface Review {
  operation: "CREATE" | "UPDATE" | "DELETE";
  object: JsonObject | undefined;
  oldObject: JsonObject | undefined;
}

/** Where a request's policies come from, with their bindings, parameters and Namespaces. */
export interface PolicySource {
  server: Server;
  /** It holds only a part of a cluster: a parameter or Namespace that it lacks is unknown, not absent. */
  isPartial: boolean;
}

export interface BoundPolicy {
  name: string;
  spec: PolicySpec;
  bindings: { name: string; spec: BindingSpec }[];
}

export type Ruling = PolicyOutcome & Pick<Decision, "reason">;

function storedOf<Spec>(server: Server, type: JsonObject): { name: string; spec: Spec }[] {
  const kind = server.kindOf(type);
  const stored = kind ? server.allStored(kind) : [];
  return stored.map(({ object: { metadata, spec } }) => ({ name: metadata.name ?? "", spec: spec as Spec }));
}

export function policiesOf(server: Server): BoundPolicy[] {
  const policies = storedOf<PolicySpec>(server, POLICY_TYPE);
  const bindings = policies.length > 0 ? storedOf<BindingSpec>(server, BINDING_TYPE) : [];
  return policies.map((policy) => ({
    ...policy,
    bindings: bindings.filter(({ spec }) => spec.policyName === policy.name),
  }));
}

const labelsIn = (object: JsonObject | undefined): Labels =>
  labelsOf(valueAt(object, ["metadata", "labels"]) as Record<string, string> | undefined);

/** The core kinds count no generations. */
function shown(object: JsonObject): JsonObject {
  if (object.apiVersion !== "v1") return object;
  const { generation: _, ...metadata } = object.metadata as JsonObject;
  return { ...object, metadata };
}

/** The policies' work on one request. */
export class Dispatch {
  readonly #review: Review;
  readonly #exchange: Exchange;
  readonly #source: PolicySource;
  readonly #target: Target;
  readonly #isNamespace: boolean;

  constructor(review: Review, exchange: Exchange, source: PolicySource) {
    const { endpoint, kind, request, name } = exchange;
    this.#review = review;
    this.#exchange = exchange;
    this.#source = source;
    const { subresource = "" } = request;
    this.#target = { version: endpoint.version, plural: kind.plural, subresource, operation: review.operation, name };
    this.#isNamespace = kind.resource === "namespaces";
  }

  rulings({ name: policy, spec, bindings }: BoundPolicy): Ruling[] {
    const match = spec.matchConstraints ?? {};
    const version = bindings.length > 0 ? matchedVersion(match, this.#target) : undefined;
    const isSelected = version !== undefined && this.#selectorsHold(match);
    if (!version || !isSelected) return [];
    const rule = (decision: Decision, binding?: BoundPolicy["bindings"][number]): Ruling => {
      const actions = decision.isBinding ? ["Deny"] : (binding?.spec.validationActions ?? []);
      const isIgnored =
        decision.result === "passed" || (decision.result === "errored" && spec.failurePolicy === "Ignore");
      const action = isIgnored
        ? "none"
        : actions.includes("Deny")
          ? "deny"
          : actions.includes("Warn")
            ? "warn"
            : "none";
      return { ...decision, policy, binding: binding?.name, action };
    };
    const doubtOf = (answer: true | Unknown): Unknown | undefined => (answer === true ? undefined : answer);
    const unserved = this.#unservedParamKind(spec);
    if (unserved) return [inDoubt(rule(misconfigured(`policy: ${unserved}`)), doubtOf(isSelected))];
    return bindings.flatMap((binding) => {
      const { matchResources = {} } = binding.spec;
      const applies =
        matchedVersion(matchResources, this.#target) && allOf([isSelected, this.#selectorsHold(matchResources)]);
      if (!applies) return [];
      return this.#decisions(spec, binding.spec, version).map(({ doubt, ...decision }) =>
        inDoubt(rule(decision, binding), doubt ?? doubtOf(applies)),
      );
    });
  }

  #decisions(spec: PolicySpec, binding: BindingSpec, version: VersionModel): (Decision & { doubt?: Unknown })[] {
    const found = this.#parameters(spec, binding);
    if (typeof found === "string") return [misconfigured(`binding: ${found}`)];
    const compiled = compilePolicy(spec, this.#exchange.server.kubernetes);
    const run = (params: Value): Decision[] => new PolicyRun(spec, compiled, this.#inputs(version, params)).decisions();
    const isNeeded = spec.paramKind && binding.paramRef?.parameterNotFoundAction === "Deny";
    const lack = misconfigured("binding: no params found for policy binding with `Deny` parameterNotFoundAction");
    if (found instanceof Unknown)
      return [...(isNeeded ? [lack] : []), ...run(found)].map((decision) => ({ ...decision, doubt: found }));
    return found.length === 0 && isNeeded ? [lack] : found.flatMap(run);
  }

  /** The request's Namespace, unless only a real cluster has it. */
  #namespace(): JsonObject | Unknown {
    const { server, isPartial } = this.#source;
    const name = this.#exchange.namespace;
    const kind = server.kindOf(NAMESPACE_TYPE);
    const stored = kind && server.stored(kind, "", name)?.object;
    if (stored) return shown(stored);
    return isPartial ? new Unknown(`the Namespace ${JSON.stringify(name)}`) : activeNamespace({ name });
  }

  #selectorsHold({ namespaceSelector = {}, objectSelector = {} }: MatchResources): boolean | Unknown {
    const { object, oldObject } = this.#review;
    const { namespace: name } = this.#exchange;
    if (![object, oldObject].some((one) => one && selects(objectSelector, labelsIn(one)))) return false;
    if (this.#isNamespace) return selects(namespaceSelector, labelsIn(object ?? oldObject));
    if (!name) return true;
    return selects(namespaceSelector, (key) => {
      if (key === NAME_LABEL) return name;
      const namespace = this.#namespace();
      return namespace instanceof Unknown ? namespace : labelsIn(namespace)(key);
    });
  }

  #unservedParamKind({ paramKind }: PolicySpec): string | undefined {
    const { server, isPartial } = this.#source;
    if (!paramKind || isPartial) return undefined;
    const { apiVersion = "", kind = "" } = paramKind;
    if (server.kindOf(paramKind)?.endpoint(apiVersion)?.version.isServed) return undefined;
    if (new BuiltInKinds(server.kubernetes).has({ group: apiVersion.split("/")[0] as string, kind })) return undefined;
    const named = `${apiVersion.includes("/") ? "" : "/"}${apiVersion}, Kind=${kind}`;
    return `failed to find resource referenced by paramKind: '${named}'`;
  }

  /** The parameters to run with, or what is wrong with the reference. */
  #parameters({ paramKind }: PolicySpec, { paramRef }: BindingSpec): Value[] | Unknown | string {
    if (!paramKind || !paramRef) return [null];
    const { server, isPartial } = this.#source;
    const { name, selector = {} } = paramRef;
    const kind = server.kindOf(paramKind);
    const endpoint = kind?.endpoint(paramKind.apiVersion ?? "");
    const namespace = paramRef.namespace ?? (endpoint?.namespaced ? this.#requestNamespace : "");
    const unknown = (): Unknown => {
      const which = name ? JSON.stringify(name) : "that the binding selects";
      const where = namespace ? ` in the namespace ${JSON.stringify(namespace)}` : "";
      return new Unknown(`the parameter ${paramKind.kind} ${which}${where}`);
    };
    if (!kind || !endpoint) return unknown();
    if (endpoint.namespaced && !namespace)
      return "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources";
    if (!endpoint.namespaced && namespace)
      return "paramRef.namespace must not be provided for a cluster-scoped `paramKind`";
    const isChosen = (object: Resource): boolean =>
      (object.metadata.namespace ?? "") === namespace && selects(selector, labelsIn(object)) === true;
    const found = (name ? [server.stored(kind, namespace, name)] : server.allStored(kind)).flatMap((stored) =>
      stored && isChosen(stored.object) ? [new BareMap(shown(fromStored(stored.object, endpoint)))] : [],
    );
    return found.length === 0 && isPartial ? unknown() : found;
  }

  get #requestNamespace(): string {
    return this.#isNamespace ? this.#exchange.name : this.#exchange.namespace;
  }

  #namespaceObject(): Value {
    const name = this.#exchange.namespace;
    if (!name) return null;
    const namespace = this.#namespace();
    if (!(namespace instanceof Unknown)) {
      const { apiVersion: _, kind: __, ...fields } = namespace;
      return new BareMap(fields);
    }
    const unknowns = (...keys: string[]): Record<string, Value> =>
      Object.fromEntries(keys.map((key) => [key, namespace]));
    const metadata = new PartlyKnownMap(
      { name },
      unknowns("labels", "annotations", "finalizers", "creationTimestamp", "resourceVersion", "generateName"),
    );
    return new PartlyKnownMap(activeNamespace({ name }), { metadata });
  }

  /** Without a webhook, another version gets the same fields: nothing is pruned or defaulted. */
  #inVersion(object: JsonObject | undefined, version: VersionModel): Value {
    const { version: asked, subresource } = this.#target;
    if (!object) return null;
    if (version === asked || subresource === "scale") return new BareMap(shown(object));
    if (version.crd.hasConversionWebhook)
      return new Unknown(`what the conversion webhook makes of this object in ${version.name}`);
    return new BareMap({ ...object, apiVersion: version.apiVersion });
  }

  #inputs(version: VersionModel, params: Value): PolicyInputs {
    const { operation, object, oldObject } = this.#review;
    const { version: asked, plural, subresource, name = "" } = this.#target;
    const kindIn = ({ crd, name }: VersionModel): JsonObject =>
      subresource === "scale"
        ? { group: "autoscaling", version: "v1", kind: "Scale" }
        : { group: crd.group, version: name, kind: crd.kind };
    const resourceIn = ({ crd, name }: VersionModel): JsonObject => ({
      group: crd.group,
      version: name,
      resource: plural,
    });
    const namespace = this.#requestNamespace;
    const options = {
      apiVersion: "meta.k8s.io/v1",
      kind: `${operation[0]}${operation.slice(1).toLowerCase()}Options`,
      ...(operation !== "DELETE" && { fieldManager: this.#exchange.writer.manager }),
    };
    const request = {
      ...{ uid: "", name, operation, dryRun: false, options, object: null, oldObject: null },
      ...{ kind: kindIn(version), resource: resourceIn(version) },
      ...{ requestKind: kindIn(asked), requestResource: resourceIn(asked) },
      ...(namespace && { namespace }),
      ...(subresource && { subResource: subresource, requestSubResource: subresource }),
    };
    return {
      object: this.#inVersion(object, version),
      oldObject: this.#inVersion(oldObject, version),
      namespaceObject: this.#namespaceObject(),
      ...{ params, request, askedResource: resourceIn(asked) },
    };
  }
}

function misconfigured(problem: string): Decision {
  return { path: ["spec", "paramKind"], result: "errored", message: `failed to configure ${problem}`, isBinding: true };
}
