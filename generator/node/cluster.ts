import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import type { Cluster } from "../commands/host.ts";
import { error, InputError } from "../common/diagnostic.ts";
import { type JsonObject, stringifyJson } from "../common/json.ts";
import type { Answer } from "../prove/answers.ts";
import type { Crd } from "../schema/types.ts";
import { parseSource } from "../yaml/source.ts";
import type { Connection } from "./kubeconfig.ts";

const TIMEOUT_MS = 60_000;
const DRY_RUN = "?dryRun=All&fieldValidation=Strict";

/** Not `JSON.parse`, which would round the 64-bit bounds of a schema. */
function parseBody(body: string): unknown {
  try {
    return parseSource("the cluster's answer", body).documents[0]?.value;
  } catch (thrown) {
    if (thrown instanceof InputError) return undefined;
    throw thrown;
  }
}

/** It follows no redirect. */
export class ClusterClient implements Cluster {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  get namespace(): string {
    return this.#connection.namespace;
  }

  getCrd(name: string): Promise<Answer> {
    return this.#send(["apis", "apiextensions.k8s.io", "v1", "customresourcedefinitions", name]);
  }

  dryRunCreate({ spec }: Crd, version: string, object: JsonObject): Promise<Answer> {
    const scope = spec.scope === "Namespaced" ? ["namespaces", this.namespace] : [];
    return this.#send(["apis", spec.group, version, ...scope, spec.names.plural], object);
  }

  async #send(segments: readonly string[], object?: JsonObject): Promise<Answer> {
    const { server, headers, tls } = this.#connection;
    const path = [server.pathname.replace(/\/+$/, ""), ...segments.map(encodeURIComponent)].join("/");
    const options: https.RequestOptions = {
      ...tls,
      method: object ? "POST" : "GET",
      path: object ? path + DRY_RUN : path,
      headers: { ...headers, Accept: "application/json", "Content-Type": "application/json", "User-Agent": "crdsmith" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    };
    let [status, body] = [0, ""];
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        const { request } = server.protocol === "https:" ? https : http;
        request(server.origin, options, resolve)
          .on("error", reject)
          .end(object && stringifyJson(object));
      });
      [status, body] = [response.statusCode ?? 0, await text(response)];
    } catch (thrown) {
      const { message, code } = thrown as NodeJS.ErrnoException;
      const cause = options.signal?.aborted ? `no answer in ${TIMEOUT_MS / 1000} seconds` : message || code;
      throw new InputError(error("cluster-unreachable", `cannot reach ${server.origin}: ${cause}`));
    }
    if (status !== 401) return { status, body: parseBody(body) };
    const hint = "Log in again, or check the user of the current context.";
    throw new InputError(error("cluster-unreachable", `${server.origin} does not accept the credentials`, { hint }));
  }
}
