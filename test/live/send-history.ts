import { setTimeout as sleep } from "node:timers/promises";
import { gistsOf } from "../cluster/support.ts";
import { type ApiServer, CRDS } from "../support/api-server.ts";

const METHODS = { create: "POST", replace: "PUT", apply: "PATCH", patch: "PATCH", get: "GET", delete: "DELETE" };
const SIDE_BY_SIDE = 24;

const isCrd = ({ kind }) => kind === "CustomResourceDefinition";

function collectionOf(object) {
  const { apiVersion, kind, metadata } = object;
  if (isCrd(object)) return CRDS;
  return `/apis/${apiVersion}/${metadata.namespace ? `namespaces/${metadata.namespace}/` : ""}${kind.toLowerCase()}s`;
}

/** Sends a request of `createCluster` to a real server. A kind's plural must be its name with an "s". */
export async function sendRequest(server: ApiServer, { verb, object, subresource, manager = "client", force }) {
  const collection = collectionOf(object);
  const item = `${collection}/${object.metadata.name}`;
  const path = [verb === "create" ? collection : item, subresource].filter(Boolean).join("/");
  const { name, namespace } = object.metadata;
  const scale = { apiVersion: "autoscaling/v1", kind: "Scale", metadata: { name, namespace }, spec: object.spec };
  let body = subresource === "scale" ? scale : object;
  if (verb === "replace") {
    const { resourceVersion } = (await server.send("GET", item)).body.metadata ?? {};
    body = { ...body, metadata: { resourceVersion, ...body.metadata } };
  }
  const query = `?fieldManager=${manager}${force ? "&force=true" : ""}`;
  const type = verb === "patch" ? "application/merge-patch+json" : undefined;
  const reply = await (["get", "delete"].includes(verb)
    ? server.send(METHODS[verb], path)
    : server.send(METHODS[verb], path + query, body, type));
  return {
    code: reply.status,
    causes: reply.body.details?.causes,
    warnings: reply.warnings.map((warning) => JSON.parse(warning.replace(/^299 - /, ""))),
    object: reply.status < 300 ? reply.body : undefined,
    message: reply.body.message,
  };
}

async function record(server: ApiServer, history, patience) {
  const answers = [];
  for (const step of history.steps) {
    const answer = await sendRequest(server, step).catch((thrown) => ({ code: 0, warnings: [thrown.message] }));
    answers.push(answer);
    // Nothing tells when the server has begun to judge by a changed CRD.
    if (isCrd(step.object) && step.verb !== "get" && answer.code < 300) await sleep(patience);
  }
  for (const { object } of history.steps.filter(({ verb, object }) => verb === "create" && isCrd(object)))
    await sendRequest(server, { verb: "delete", object });
  return { ...history, kubernetes: server.version, answers: gistsOf(answers) };
}

/** The histories with a real server's answers. They run side by side, so each needs an API group of its own. */
export async function recordHistories(server: ApiServer, histories, patience = 3000) {
  const [queue, recorded] = [histories.entries(), []];
  const work = async () => {
    for (const [index, history] of queue) recorded[index] = await record(server, history, patience);
  };
  await Promise.all(Array.from({ length: SIDE_BY_SIDE }, work));
  return recorded;
}
