import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type ApiServer, CRDS } from "./api-server.ts";

const DRY_RUN = "dryRun=All&fieldValidation=Warn";
const SET_BY_SERVER = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"];

function causesIn({ status, body }) {
  if (status < 300) return [];
  const causes = status === 422 && body.details?.causes;
  return (causes || [{ reason: "BadRequest", message: body.message }])
    .map(({ field = "", reason = "", message }) => ({ field, reason, message }))
    .sort((a, b) => (`${a.field} ${a.message}` < `${b.field} ${b.message}` ? -1 : 1));
}

function asWritten(object) {
  const metadata = Object.entries(object.metadata).filter(([key]) => !SET_BY_SERVER.includes(key));
  return { ...object, metadata: Object.fromEntries(metadata) };
}

async function callEtcd(server: ApiServer, method: string, key: string, value?: object) {
  const base64 = (text) => text && Buffer.from(text).toString("base64");
  const body = JSON.stringify({ key: base64(key), value: base64(JSON.stringify(value)) });
  const response = await fetch(`${server.etcdUrl}/v3/kv/${method}`, { method: "POST", body });
  if (!response.ok) throw new Error(`etcd refused ${method}: ${await response.text()}`);
}

/** Sends a case as a dry run. Its `old` is stored first, and is gone again afterwards. */
async function ask(server: ApiServer, { group, names }, namespace, { object, old, subresource, apply }) {
  const { name } = object.metadata ?? {};
  const collection = ["/apis", object.apiVersion, namespace && `namespaces/${namespace}`, names.plural];
  const list = collection.filter(Boolean).join("/");
  const path = [list, name, subresource].filter(Boolean).join("/");
  const applying = `${path}?fieldManager=recorder`;
  if (!old)
    return server.send(apply ? "PATCH" : "POST", apply ? `${applying}&${DRY_RUN}` : `${list}?${DRY_RUN}`, object);

  const key = ["/registry", group, names.plural, namespace, name].filter(Boolean).join("/");
  try {
    if (apply) {
      const first = await server.send("PATCH", applying, old);
      if (first.status >= 300) throw new Error(`its old object is refused: ${first.body.message}`);
      return await server.send("PATCH", `${applying}&${DRY_RUN}`, object);
    }
    // Written past the server, since an old object may be one that today's schema refuses.
    const born = { uid: randomUUID(), generation: 1, creationTimestamp: new Date(0).toISOString() };
    await callEtcd(server, "put", key, { ...old, metadata: { ...old.metadata, namespace, ...born } });
    const { resourceVersion } = (await server.send("GET", `${list}/${name}`)).body.metadata;
    return await server.send("PUT", `${path}?${DRY_RUN}`, {
      ...object,
      metadata: { ...object.metadata, resourceVersion },
    });
  } finally {
    await callEtcd(server, "deleterange", key);
  }
}

async function recordCase(server: ApiServer, { spec }, { name, object: given, old, subresource, apply }) {
  const namespace = spec.scope === "Namespaced" ? "default" : undefined;
  const object = namespace ? { ...given, metadata: { ...given.metadata, namespace } } : given;
  const answer = await ask(server, spec, namespace, { object, old, subresource, apply });
  const causes = causesIn(answer);
  const unknownFields = answer.warnings.flatMap((warning) => /unknown field \\"(.*)\\"/.exec(warning)?.[1] ?? []);
  const stored = causes.length === 0 ? asWritten(answer.body) : object;
  return {
    ...{ name, object, old, subresource, apply, causes },
    ...(unknownFields.length > 0 && { unknownFields: unknownFields.sort() }),
    ...(!isDeepStrictEqual(stored, object) && { stored }),
  };
}

/** A CRD and the objects to send to it, each with the server's answer: the lines of a file in `answers/`. */
export async function recordSuite(server: ApiServer, { name, crd, cases }) {
  const causes = causesIn(await server.send("POST", `${CRDS}?dryRun=All`, crd));
  const lines = [{ name, kubernetes: server.version, causes, crd }];
  if (causes.length > 0 || cases.length === 0) return lines;
  if (crd.spec.conversion?.strategy === "Webhook") throw new Error(`${name}: the server would call its webhook`);
  await server.install(crd);
  for (const question of cases) lines.push(await recordCase(server, crd, question));
  await server.uninstall(crd);
  return lines;
}
