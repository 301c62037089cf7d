import { Unknown, type Value } from "../../cel/values.ts";
import { type JsonObject, type JsonPath, stringAt, valueAt } from "../../common/json.ts";
import { BareMap } from "../../crd/cel-bare.ts";
import type { VersionModel } from "../../crd/model.ts";
import { startsWith } from "../../crd/path.ts";
import type { Exchange, Review } from "../exchange.ts";
import { printOwners } from "../managed-fields.ts";
import { fromStored, NOW } from "../storage.ts";
import { UID_PREFIX } from "../store.ts";
import type { Owner } from "../types.ts";
import { type PolicyInputs, UNNAMED } from "./evaluate.ts";
import { activeNamespace, NAME_LABEL, NAMESPACE_TYPE } from "./kinds.ts";
import { type Labels, labelsIn, selects } from "./match.ts";
import { type Gap, partlyKnown, type Watch } from "./partly-known.ts";
import type { PolicySource } from "./source.ts";
import type { BindingSpec, PolicySpec } from "./spec.ts";

const LACKING = "which the input lacks";
const ENCRYPTED = /* @__PURE__ */ new Unknown("a value that is encrypted or a placeholder");
const NAMESPACE_FIELDS = ["labels", "annotations", "finalizers", "creationTimestamp", "resourceVersion"];

/** A copy, since the request goes on to change its object. The core kinds count no generations. */
function shown(object: JsonObject, owners: readonly Owner[] = []): JsonObject {
  const metadata = { ...(object.metadata as JsonObject) };
  if (object.apiVersion === "v1") delete metadata.generation;
  if (owners.length > 0) metadata.managedFields = printOwners(owners);
  return { ...object, metadata };
}

/** Of these fields of the metadata, those that no dump gave. A policy may take the time of creation for the present. */
function madeUp(object: JsonObject, keys: readonly string[]): Gap[] {
  return keys.flatMap((key) => {
    const path = ["metadata", key];
    const given = stringAt(object, path);
    const isGiven = given !== undefined && given !== NOW && !given.startsWith(UID_PREFIX);
    return isGiven ? [] : { path, unknown: new Unknown(`metadata.${key}`) };
  });
}

/** What the policies get to see of one request and of the cluster around it. */
export class RequestInputs {
  readonly #review: Review;
  readonly #exchange: Exchange;
  readonly #source: PolicySource;
  readonly #isNamespace: boolean;
  /** The request's Namespace. A cluster-scoped object has none. */
  readonly #namespace: JsonObject | Unknown | undefined;

  constructor(review: Review, exchange: Exchange, source: PolicySource) {
    this.#review = review;
    this.#exchange = exchange;
    this.#source = source;
    this.#isNamespace = exchange.resource === "namespaces";
    this.#namespace = exchange.namespace ? this.#findNamespace(exchange.namespace) : undefined;
  }

  #findNamespace(name: string): JsonObject | Unknown {
    const { server, isPartial, doubtful = [] } = this.#source;
    const kind = server.kindOf(NAMESPACE_TYPE);
    const stored = kind && server.stored(kind, "", name)?.object;
    if (stored) return shown(stored);
    if (!isPartial) return activeNamespace({ name });
    // It may be deployed to any namespace.
    const path = ["metadata", "namespace"];
    if (!stringAt(this.#exchange.request.object, path) || this.#isHidden(path)) return UNNAMED;
    const given = doubtful.find(
      ({ object }) => object.kind === NAMESPACE_TYPE.kind && stringAt(object, ["metadata", "name"]) === name,
    );
    return new Unknown(`the Namespace ${JSON.stringify(name)}, ${given?.why ?? LACKING}`);
  }

  #isHidden(path: JsonPath): boolean {
    return this.#exchange.request.unknown?.some((place) => startsWith(path, place)) === true;
  }

  /** What a `namespaceSelector` looks at. Without any, it always holds. */
  get namespaceLabels(): Labels | undefined {
    const namespace = this.#namespace;
    if (this.#isNamespace) return labelsIn(this.#review.object ?? this.#review.oldObject);
    if (!(namespace instanceof Unknown)) return namespace && labelsIn(namespace);
    return (key) => (key === NAME_LABEL && namespace !== UNNAMED ? this.#exchange.namespace : namespace);
  }

  /** What an `objectSelector` looks at. It holds if it does for either. */
  get objectLabels(): Labels[] {
    const { object, oldObject } = this.#review;
    const own: Labels = (key) => (this.#isHidden(["metadata", "labels", key]) ? ENCRYPTED : labelsIn(object)(key));
    return [...(object ? [own] : []), ...(oldObject ? [labelsIn(oldObject)] : [])];
  }

  /** The parameters to run with, or what is wrong with the reference. */
  parameters({ paramKind }: PolicySpec, { paramRef }: BindingSpec): Value[] | Unknown | string {
    if (!paramKind || !paramRef) return [null];
    const { server, isPartial, doubtful = [] } = this.#source;
    const { name, selector = {} } = paramRef;
    const kind = server.kindOf(paramKind);
    const endpoint = kind?.endpoint(paramKind.apiVersion ?? "");
    const namespace = paramRef.namespace ?? (endpoint?.namespaced ? this.#requestNamespace : "");
    const unknown = (why: string): Unknown => {
      const which = name ? JSON.stringify(name) : "that the binding selects";
      const where = namespace ? ` in the namespace ${JSON.stringify(namespace)}` : "";
      return new Unknown(`the parameter ${paramKind.kind} ${which}${where}, ${why}`);
    };
    if (!kind || !endpoint) return unknown(`for which no loaded CRD defines ${paramKind.apiVersion}`);
    if (endpoint.namespaced && !namespace)
      return "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources";
    if (!endpoint.namespaced && namespace)
      return "paramRef.namespace must not be provided for a cluster-scoped `paramKind`";
    const isChosen = (object: JsonObject): boolean =>
      (!endpoint.namespaced || (stringAt(object, ["metadata", "namespace"]) || "default") === namespace) &&
      (name ? stringAt(object, ["metadata", "name"]) === name : selects(selector, labelsIn(object)) === true);
    const doubt = doubtful.find(({ object }) => server.kindOf(object) === kind && isChosen(object));
    if (doubt) return unknown(doubt.why);
    const found = (name ? [server.stored(kind, namespace, name)] : server.allStored(kind)).flatMap((stored) =>
      stored && isChosen(stored.object) ? [new BareMap(shown(fromStored(stored.object, endpoint)))] : [],
    );
    return found.length === 0 && isPartial ? unknown(LACKING) : found;
  }

  get #requestNamespace(): string {
    return this.#isNamespace ? this.#exchange.name : this.#exchange.namespace;
  }

  #namespaceGap(...path: string[]): Gap[] {
    return this.#namespace === UNNAMED ? [{ path, unknown: UNNAMED }] : [];
  }

  #namespaceObject(watch: Watch): Value {
    const namespace = this.#namespace;
    if (!namespace) return null;
    const isKnown = !(namespace instanceof Unknown);
    const {
      apiVersion: _,
      kind: __,
      ...fields
    } = isKnown ? namespace : activeNamespace({ name: this.#exchange.namespace });
    const gaps = isKnown ? [] : NAMESPACE_FIELDS.map((key) => ({ path: ["metadata", key], unknown: namespace }));
    return partlyKnown(fields, [...gaps, ...this.#namespaceGap("metadata", "name")], watch);
  }

  /** Without a webhook, another version gets the same fields: nothing is pruned or defaulted. */
  #object(which: "object" | "oldObject", version: VersionModel, named: readonly string[], watch: Watch): Value {
    const { endpoint, request, stored } = this.#exchange;
    const object = this.#review[which];
    if (!object) return null;
    if (request.subresource === "scale") return new BareMap(shown(object));
    if (version !== endpoint.version && version.crd.hasConversionWebhook)
      return new Unknown(`what the conversion webhook makes of this object in ${version.name}`);
    const { isPartial } = this.#source;
    const owners =
      named.includes("managedFields") && !isPartial ? (which === "object" ? this.#review : stored)?.owners?.() : [];
    // The old object has been given the same stand-ins.
    const hidden = request.unknown ?? [];
    const gaps = [
      ...this.#namespaceGap("metadata", "namespace"),
      ...(isPartial ? madeUp(object, named) : []),
      ...hidden.flatMap((path) => (valueAt(object, path) === undefined ? [] : { path, unknown: ENCRYPTED })),
    ];
    return partlyKnown({ ...shown(object, owners), apiVersion: version.apiVersion }, gaps, watch);
  }

  /** `version` is the one that the policy matched. Owners are costly to work out, so only a policy that names them gets them. */
  inputsFor(version: VersionModel, params: Value, named: readonly string[]): PolicyInputs {
    const { operation } = this.#review;
    const { endpoint, kind, name, request: sent } = this.#exchange;
    const { subresource } = sent;
    const kindIn = ({ crd, name }: VersionModel): JsonObject =>
      subresource === "scale"
        ? { group: "autoscaling", version: "v1", kind: "Scale" }
        : { group: crd.group, version: name, kind: crd.kind };
    const resourceIn = ({ crd, name }: VersionModel): JsonObject => ({
      group: crd.group,
      version: name,
      resource: kind.plural,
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
      ...{ requestKind: kindIn(endpoint.version), requestResource: resourceIn(endpoint.version) },
      ...(namespace && { namespace }),
      ...(subresource && { subResource: subresource, requestSubResource: subresource }),
    };
    const client = { path: ["options", "fieldManager"], unknown: new Unknown("the client's field manager") };
    const watch: Watch = { touched: undefined };
    return {
      object: this.#object("object", version, named, watch),
      oldObject: this.#object("oldObject", version, named, watch),
      namespaceObject: this.#namespaceObject(watch),
      requestGaps: [
        ...this.#namespaceGap("namespace"),
        ...(this.#isHidden(["metadata", "name"]) ? [{ path: ["name"], unknown: ENCRYPTED }] : []),
        ...(this.#source.isPartial ? [client] : []),
      ],
      ...{ params, request, watch },
    };
  }
}
