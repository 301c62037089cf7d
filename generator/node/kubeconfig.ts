import { dirname, resolve } from "node:path";
import * as z from "zod/mini";
import { error, InputError } from "../common/diagnostic.ts";
import { type JsonPath, stringAt, valueAt } from "../common/json.ts";
import { type Located, within } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import type { Host } from "../workspace/host.ts";
import { readSource, readText } from "../workspace/read.ts";
import { type Credentials, runExecPlugin } from "./kubeconfig-exec.ts";

/** How to reach the cluster of a kubeconfig's current context. */
export interface Connection {
  server: URL;
  namespace: string;
  headers: Record<string, string | string[]>;
  tls: {
    ca: string | undefined;
    cert: string | undefined;
    key: string | undefined;
    servername: string | undefined;
    rejectUnauthorized: boolean;
  };
}

/** Where the files that a kubeconfig names are read from. */
interface Origin {
  host: Host;
  folder: string;
}

const CODE = "kubeconfig";
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const execShape = z.looseObject({
  apiVersion: z.string(),
  command: z.string(),
  args: z.nullish(z.array(z.string())),
  env: z.nullish(z.array(z.looseObject({ name: z.string(), value: z.string() }))),
  provideClusterInfo: z.nullish(z.boolean()),
});

function refuse(source: Located, path: JsonPath, message: string): never {
  throw new InputError(error(CODE, message, source.locate(path)));
}

function textAt({ value }: Located, key: string): string | undefined {
  return stringAt(value, [key]) || undefined;
}

/** The cluster, user or context that `referrer` names under `key`. */
function entryOf(file: Located, kind: string, referrer: Located, key: string): Located {
  const name = textAt(referrer, key) ?? refuse(referrer, [key], `the kubeconfig sets no ${key}`);
  const entries = valueAt(file.value, [`${kind}s`]);
  const names = (Array.isArray(entries) ? entries : []).map((entry) => stringAt(entry, ["name"]) ?? "");
  if (names.includes(name)) return within(file, [`${kind}s`, names.indexOf(name), kind]);
  return refuse(referrer, [key], `the kubeconfig has no ${kind} ${JSON.stringify(name)}${didYouMean(name, names)}`);
}

function fileAt(entry: Located, key: string, { host, folder }: Origin): string | undefined {
  const path = textAt(entry, key);
  return path && readText(host, resolve(folder, path), () => entry.locate([key]));
}

/** PEM text, given inline under `KEY-data` or as a file under `KEY`. */
function pemAt(entry: Located, key: string, origin: Origin): string | undefined {
  const inline = textAt(entry, `${key}-data`);
  return inline ? Buffer.from(inline, "base64").toString() : fileAt(entry, key, origin);
}

function serverOf(cluster: Located): URL {
  if (textAt(cluster, "proxy-url")) refuse(cluster, ["proxy-url"], "proxy-url is not supported; use `kubectl proxy`");
  const text = textAt(cluster, "server") ?? refuse(cluster, ["server"], "the cluster has no server");
  const address = text.includes("://") ? text : `https://${text}`;
  const server = URL.canParse(address) ? new URL(address) : undefined;
  if (server?.protocol === "https:" || (server?.protocol === "http:" && LOOPBACK.test(server.hostname))) return server;
  return refuse(cluster, ["server"], "the server must be an https URL, or an http URL on this machine");
}

function credentialsOf(user: Located, origin: Origin, cluster: object): Credentials {
  const token = fileAt(user, "tokenFile", origin)?.trim() ?? textAt(user, "token");
  const [cert, key] = [pemAt(user, "client-certificate", origin), pemAt(user, "client-key", origin)];
  if (token || cert) return { token, cert, key };
  const legacy = ["auth-provider", "username"].find((name) => valueAt(user.value, [name]));
  if (legacy) refuse(user, [legacy], `${legacy} is not supported; use a token, a client certificate or an exec plugin`);
  const exec = within(user, ["exec"]);
  if (exec.value === null) return { token, cert, key };
  const plugin = z.safeParse(execShape, exec.value, { jitless: true });
  if (plugin.success) return runExecPlugin(exec, plugin.data, origin.folder, cluster);
  const path = (plugin.error.issues[0]?.path ?? []) as JsonPath;
  return refuse(exec, path, `${["exec", ...path].join(".")} is missing or has the wrong type`);
}

function headersOf(user: Located, token: string | undefined): Connection["headers"] {
  const [name, uid, groups] = [textAt(user, "as"), textAt(user, "as-uid"), valueAt(user.value, ["as-groups"])];
  return {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(name && { "Impersonate-User": name }),
    ...(uid && { "Impersonate-Uid": uid }),
    ...(Array.isArray(groups) && groups.length > 0 && { "Impersonate-Group": groups.map(String) }),
  };
}

async function readConnection(host: Host, path: string): Promise<Connection> {
  const source = await readSource(host, path);
  const file = source.documents.find(({ value }) => value !== null);
  if (!file) throw new InputError(error(CODE, "the kubeconfig is empty", { file: source.file, line: 1 }));
  const origin = { host, folder: dirname(resolve(path)) };
  const context = entryOf(file, "context", within(file, []), "current-context");
  const cluster = entryOf(file, "cluster", context, "cluster");
  const server = serverOf(cluster);
  const ca = pemAt(cluster, "certificate-authority", origin);
  const servername = textAt(cluster, "tls-server-name");
  const isInsecure = valueAt(cluster.value, ["insecure-skip-tls-verify"]) === true;
  const user = textAt(context, "user") ? entryOf(file, "user", context, "user") : within(context, ["user"]);
  const { token, cert, key } = credentialsOf(user, origin, {
    server: textAt(cluster, "server"),
    "tls-server-name": servername,
    "insecure-skip-tls-verify": isInsecure,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
  });
  return {
    server,
    namespace: textAt(context, "namespace") ?? "default",
    headers: headersOf(user, token),
    tls: { ca, cert, key, servername, rejectUnauthorized: !isInsecure },
  };
}

/** Reads the current context, and runs its credential plugin if it has one. Throws an `InputError`. */
export async function loadKubeconfig(host: Host, path: string): Promise<Connection> {
  try {
    return await readConnection(host, path);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    // Any line of this file may hold a secret, and reports end up in CI logs.
    throw new InputError(...thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, sourceLine: undefined })));
  }
}
