import { execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_SERVER, serverProgram } from "./programs.ts";

export const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const LOOPBACK = "127.0.0.1";

/** Asks again until the answer is true. */
export async function eventually(what: string, isSo: () => unknown) {
  const deadline = Date.now() + 180_000;
  while (!(await isSo())) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await sleep(150);
  }
}

async function freePorts(count: number): Promise<number[]> {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), "close")));
  return ports;
}

/** A kube-apiserver and its etcd, on loopback. No controller runs, and it must be given no webhook to call. */
export class ApiServer {
  readonly #folder = mkdtempSync(join(tmpdir(), "crdsmith-server-"));
  readonly #token = randomUUID();
  readonly #children = [];
  readonly #certificate = join(this.#folder, "apiserver.crt");
  readonly kubeconfig = join(this.#folder, "kubeconfig");
  version = DEFAULT_SERVER;
  url = "";
  etcdUrl = "";

  /** `version` is a minor, such as "1.30". */
  static async start(version = DEFAULT_SERVER): Promise<ApiServer> {
    const server = Object.assign(new ApiServer(), { version });
    process.once("exit", server.stop);
    try {
      await server.#launch();
    } catch (thrown) {
      server.stop();
      throw thrown;
    }
    return server;
  }

  readonly stop = () => {
    process.off("exit", this.stop);
    for (const child of this.#children) child.kill("SIGKILL");
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  };

  /** Its standard output. Throws, with `stderr`, if it fails. */
  kubectl(args: string[], input = ""): string {
    const connection = ["--kubeconfig", this.kubeconfig, "--cache-dir", join(this.#folder, "cache")];
    const options = { input, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 } as const;
    return execFileSync(serverProgram("kubectl", this.version), [...connection, ...args], options);
  }

  /** `{ status, body, warnings }`. A PATCH is a server-side apply, unless `type` says otherwise. A GET asks for it. */
  async send(method: string, path: string, body?: unknown, type?: string) {
    const headers = {
      Authorization: `Bearer ${this.#token}`,
      ...(method === "GET" && type && { Accept: type }),
      "Content-Type": type ?? (method === "PATCH" ? "application/apply-patch+yaml" : "application/json"),
    };
    const outgoing = request(this.url + path, { method, headers, ca: readFileSync(this.#certificate) });
    outgoing.end(typeof body === "string" ? body : JSON.stringify(body));
    const [response] = await once(outgoing, "response");
    const answer = await text(response);
    return {
      status: response.statusCode,
      body: /json/.test(response.headers["content-type"]) ? JSON.parse(answer) : { message: answer },
      warnings: response.headersDistinct.warning ?? [],
    };
  }

  /** Creates a CRD, and waits until each of its versions is served. */
  async install(crd) {
    const { status, body } = await this.send("POST", CRDS, crd);
    if (status !== 201) throw new Error(`${crd.metadata.name} does not install: ${body.message}`);
    const { group, names, versions } = crd.spec;
    for (const { name } of versions.filter(({ served }) => served)) {
      const list = `/apis/${group}/${name}/${names.plural}`;
      await eventually(`${list} is served`, async () => (await this.send("GET", list)).status === 200);
    }
  }

  async uninstall(crd) {
    const path = `${CRDS}/${crd.metadata.name}`;
    await this.send("DELETE", path);
    await eventually(`${path} is gone`, async () => (await this.send("GET", path)).status === 404);
  }

  #run(name: "etcd" | "kube-apiserver", flags: Record<string, string | number | boolean>) {
    const log = openSync(join(this.#folder, `${name}.log`), "w");
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    // On two threads, the server may crash if it compiles one policy while it runs another: kubernetes#135757.
    const env = { ...process.env, GOMAXPROCS: "1" };
    this.#children.push(spawn(serverProgram(name, this.version), args, { env, stdio: ["ignore", log, log] }));
    closeSync(log);
  }

  #write(name: string, content: string): string {
    writeFileSync(join(this.#folder, name), content, { mode: 0o600 });
    return join(this.#folder, name);
  }

  async #launch() {
    const [port, clientPort, peerPort] = await freePorts(3);
    this.url = `https://${LOOPBACK}:${port}`;
    this.etcdUrl = `http://${LOOPBACK}:${clientPort}`;
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const key = this.#write("signing.key", privateKey.export({ type: "sec1", format: "pem" }));
    this.#run("etcd", {
      "data-dir": join(this.#folder, "data"),
      "listen-client-urls": this.etcdUrl,
      "advertise-client-urls": this.etcdUrl,
      "listen-peer-urls": `http://${LOOPBACK}:${peerPort}`,
      "unsafe-no-fsync": true,
    });
    this.#run("kube-apiserver", {
      "etcd-servers": this.etcdUrl,
      "cert-dir": this.#folder,
      "bind-address": LOOPBACK,
      "secure-port": port,
      // A loopback address may be advertised only if no Endpoints are made from it.
      "advertise-address": LOOPBACK,
      "endpoint-reconciler-type": "none",
      "service-cluster-ip-range": "127.2.0.0/24",
      "token-auth-file": this.#write("tokens", `${this.#token},tester,1,system:masters\n`),
      "authorization-mode": "RBAC",
      "service-account-issuer": this.url,
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      // These two wait for controllers.
      "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
      "enable-priority-and-fairness": false,
      // An update is first tried on the cache's copy, which may lag, and the warnings of that try stay in the answer.
      "watch-cache": false,
      ...(["1.34", "1.35"].includes(this.version) && {
        "feature-gates": "MutatingAdmissionPolicy=true",
        "runtime-config": "admissionregistration.k8s.io/v1beta1=true",
      }),
    });
    const name = "test";
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name, cluster: { server: this.url, "certificate-authority": this.#certificate } }],
      users: [{ name, user: { token: this.#token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      "current-context": name,
    };
    this.#write("kubeconfig", JSON.stringify(kubeconfig));
    const answers = (path) =>
      this.send("GET", path).then(
        ({ status }) => status === 200,
        () => false,
      );
    await eventually("the server is ready", async () => {
      if (this.#children.every(({ exitCode }) => exitCode === null)) {
        return (await answers("/readyz")) && answers("/api/v1/namespaces/default");
      }
      const logs = ["etcd", "kube-apiserver"].map((one) => readFileSync(join(this.#folder, `${one}.log`), "utf8"));
      throw new Error(`the server did not start:\n${logs.map((log) => log.slice(-1500)).join("\n")}`);
    });
  }
}
