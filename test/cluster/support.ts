import { isDeepStrictEqual } from "node:util";
import { createCluster } from "../../generator/cluster/index.ts";

export function crdOf(group, versions, more = {}) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `things.${group}` },
    spec: { group, scope: "Namespaced", names: { kind: "Thing", plural: "things" }, versions, ...more },
  };
}

/** `v1` is the storage version. */
export function versionOf(name, properties, more = {}) {
  const schema = { openAPIV3Schema: { type: "object", properties } };
  return { name, served: true, storage: name === "v1", schema, ...more };
}

/** A request about the Thing `a`. */
export function request(verb, apiVersion, { metadata, ...body } = {}, options = {}) {
  const object = { apiVersion, kind: "Thing", metadata: { name: "a", namespace: "default", ...metadata }, ...body };
  return { verb, object, ...options };
}

const sorted = (items) => [...new Set(items)].sort();

/** An object less what differs from run to run. Of a CRD, only what the server adds counts. */
function contentOf({ metadata, ...rest }) {
  if (rest.kind === "Status") return { status: rest.status };
  const {
    uid: _uid,
    resourceVersion: _version,
    creationTimestamp: _time,
    deletionTimestamp,
    managedFields,
    ...kept
  } = metadata;
  const isDeleting = deletionTimestamp && true;
  if (rest.kind === "CustomResourceDefinition") {
    const { names, conversion } = rest.spec;
    return { names, conversion, isDeleting, storedVersions: rest.status.storedVersions };
  }
  const nameOf = ({ manager, operation, apiVersion, subresource = "" }) => [
    manager,
    operation,
    apiVersion,
    subresource,
  ];
  // The server can list one owner twice, and itself reads only the later entry.
  const owners = managedFields?.map((entry) => [nameOf(entry).join(" ").trim(), entry.fieldsV1]);
  const name = kept.generateName ? undefined : kept.name;
  return { ...rest, metadata: { ...kept, name, isDeleting, owners: owners && Object.fromEntries(owners) } };
}

/** What is compared of each answer to a history. */
export function gistsOf(answers) {
  const seen = new Set();
  return answers.map(({ code, causes = [], warnings, object }) => {
    const isCrd = object?.kind === "CustomResourceDefinition";
    const version = isCrd ? undefined : object?.metadata?.resourceVersion;
    const isWritten = version && !seen.has(version);
    seen.add(version);
    // A conflict's message holds a time, and that about an unreadable patch the whole object.
    const listed = causes.map(
      ({ field = "", reason, message }) =>
        `${field} ${reason} ${field === "patch" ? "" : message.replace(/ at \d{4}-\S+$/, "")}`,
    );
    const gist = {
      code,
      causes: [409, 422].includes(code) ? sorted(listed) : undefined,
      warnings: warnings.length > 0 ? sorted(warnings) : undefined,
      isWritten,
      object: object && contentOf(object),
    };
    return JSON.parse(JSON.stringify(gist));
  });
}

/** The first step of a history at which the cluster in memory answers otherwise than the server did. */
export function firstDifference({ name, kubernetes, steps, answers }) {
  const cluster = createCluster({ kubernetes });
  const ours = gistsOf(steps.map((step) => cluster.send(step)));
  // A real server also writes when only the time of an owner's entry has changed.
  const isSame = (gist, answer) =>
    isDeepStrictEqual(gist, { ...answer, ...(gist.isWritten === false && { isWritten: false }) });
  const index = ours.findIndex((gist, at) => !isSame(gist, answers[at]));
  return index < 0 ? undefined : { name, index, step: steps[index], ours: ours[index], theirs: answers[index] };
}
