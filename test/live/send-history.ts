import { setTimeout as sleep } from "node:timers/promises";
import { gistsOf } from "../cluster/support.ts";
import { type ApiServer, CRDS, eventually } from "../support/api-server.ts";

const METHODS = { create: "POST", replace: "PUT", apply: "PATCH", patch: "PATCH", get: "GET", delete: "DELETE" };
const TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io";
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
    const current = await sendRequest(server, { verb: "get", object });
    if (!current.object) return current;
    body = { ...body, metadata: { resourceVersion: current.object.metadata.resourceVersion, ...body.metadata } };
  }
  const query = `?fieldManager=${manager}${force ? "&force=true" : ""}`;
  const type = verb === "patch" ? "application/merge-patch+json" : undefined;
  const reply = await (["get", "delete"].includes(verb)
    ? server.send(METHODS[verb], path)
    : server.send(METHODS[verb], path + query, body, type));
  // The server's own controllers write to a CRD too, and each such write ends the requests that were under way.
  if (reply.status === 503 || (reply.status === 409 && isCrd(object) && verb === "replace"))
    return sendRequest(server, { verb, object, subresource, manager, force });
  return {
    code: reply.status,
    causes: reply.body.details?.causes,
    warnings: reply.warnings.map((warning) => JSON.parse(warning.replace(/^299 - /, ""))),
    object: reply.status < 300 ? reply.body : undefined,
    message: reply.body.message,
  };
}

/** Sends a CRD with a column of its own, since nothing else tells when the server has begun to judge by it. */
async function sendCrd(server: ApiServer, step, column: string) {
  const { spec } = step.object;
  const additionalPrinterColumns = [{ name: column, type: "string", jsonPath: ".kind" }];
  const versions = spec.versions.map((version) => ({ ...version, additionalPrinterColumns }));
  const answer = await sendRequest(server, { ...step, object: { ...step.object, spec: { ...spec, versions } } });
  const served = versions.find((version) => version.served);
  if (answer.code >= 300) return answer;
  if (!served || step.verb === "delete") await sleep(5000);
  else {
    const path = `/apis/${spec.group}/${served.name}/namespaces/none/${spec.names.plural}`;
    const isShown = async () =>
      (await server.send("GET", path, undefined, TABLE)).body.columnDefinitions?.at(-1).name === column;
    await eventually(`${spec.group} is served anew`, isShown);
  }
  return answer;
}

async function answersTo(server: ApiServer, { steps }) {
  const answers = [];
  for (const [index, step] of steps.entries())
    answers.push(await (isCrd(step.object) ? sendCrd(server, step, `step${index}`) : sendRequest(server, step)));
  return answers;
}

/** The histories with a real server's answers. They run side by side, so each needs an API group of its own. */
export async function recordHistories(server: ApiServer, histories) {
  const [queue, recorded] = [histories.entries(), []];
  const work = async () => {
    for (const [index, history] of queue)
      recorded[index] = { ...history, kubernetes: server.version, answers: gistsOf(await answersTo(server, history)) };
  };
  await Promise.all(Array.from({ length: SIDE_BY_SIDE }, work));
  return recorded;
}
