import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { error, InputError } from "../common/diagnostic.ts";
import { type JsonObject, stringifyJson } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import type { Crd } from "../crd/types.ts";
import type { Answer } from "../prove/answers.ts";
import type { Cluster } from "../workspace/host.ts";
import { parseSource } from "../yaml/source.ts";
import type { Connection } from "./kubeconfig.ts";

const TIMEOUT_MS = 60_000;
const MAX_RETRIES = 10;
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

/** `Retry-After` holds seconds or a date. Without it, the wait is a second. */
function waitInMs(retryAfter = ""): number {
  const wait = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(wait) ? 1000 : Math.max(wait, 0);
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
    for (let retries = 0; ; retries++) {
      const { retryAfter, ...answer } = await this.#sendOnce(segments, object);
      const wait = waitInMs(retryAfter);
      if (answer.status !== 429 || retries === MAX_RETRIES || wait > TIMEOUT_MS) return answer;
      reportProgress(`The cluster is busy: waiting ${Math.ceil(wait / 1000)} s`);
      await sleep(wait);
    }
  }

  async #sendOnce(
    segments: readonly string[],
    object?: JsonObject,
  ): Promise<Answer & { retryAfter: string | undefined }> {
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
    let retryAfter: string | undefined;
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        const { request } = server.protocol === "https:" ? https : http;
        request(server.origin, options, resolve)
          .on("error", reject)
          .end(object && stringifyJson(object));
      });
      [status, body] = [response.statusCode ?? 0, await text(response)];
      retryAfter = response.headers["retry-after"];
    } catch (thrown) {
      const { message, code } = thrown as NodeJS.ErrnoException;
      const cause = options.signal?.aborted ? `no answer in ${TIMEOUT_MS / 1000} seconds` : message || code;
      throw new InputError(error("cluster-unreachable", `cannot reach ${server.origin}: ${cause}`));
    }
    if (status !== 401) return { status, body: parseBody(body), retryAfter };
    const hint = "Log in again, or check the user of the current context.";
    throw new InputError(error("cluster-unreachable", `${server.origin} does not accept the credentials`, { hint }));
  }
}
