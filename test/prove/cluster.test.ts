import { once } from "node:events";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { testProject } from "../../generator/commands/test/index.ts";
import { ClusterClient } from "../../generator/node/cluster.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { loadKubeconfig } from "../../generator/node/kubeconfig.ts";
import { compareAnswer } from "../../generator/prove/answers.ts";
import { installedDifference } from "../../generator/prove/installed.ts";
import { tempProject } from "../support/cli.ts";
import { selfSigned } from "./certificate.ts";
import { crdOf, inputFaults, projectOf, widget, widgetSpec } from "./support.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn() }));

const serverIdentity = selfSigned("mock.test");
const clientIdentity = selfSigned("developer");
const base64 = (pem) => Buffer.from(pem).toString("base64");
const crd = crdOf("Widget", widgetSpec, { scope: "Namespaced" });

let requests = [];
let answer = (_body) => [500, {}];
const server = createServer(
  { ...serverIdentity, requestCert: true, rejectUnauthorized: false },
  async (request, response) => {
    const { method, url, headers, socket } = request;
    const body = JSON.parse((await text(request)) || "null");
    requests.push({ method, url, body, headers, client: socket.getPeerCertificate().subject?.CN });
    const [status, reply, more] = answer(body);
    response.writeHead(status, { Connection: "close", ...more }).end(JSON.stringify(reply));
  },
);

beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close());
beforeEach(() => {
  requests = [];
  answer = () => [200, crd];
});

function kubeconfig({ cluster = {}, user = { token: "secret" }, context = {}, top = {} } = {}) {
  const address = `https://127.0.0.1:${server.address().port}`;
  const reach = { server: address, "tls-server-name": "mock.test", "certificate-authority": "ca.pem", ...cluster };
  const config = {
    "current-context": "here",
    contexts: [{ name: "here", context: { cluster: "mock", user: "me", ...context } }],
    clusters: [{ name: "mock", cluster: reach }],
    users: [
      { name: "other", user: { token: "wrong" } },
      { name: "me", user },
    ],
    ...top,
  };
  const files = { "ca.pem": serverIdentity.cert, "me.pem": clientIdentity.cert, "me.key": clientIdentity.key };
  return join(tempProject({ config: JSON.stringify(config), token: "from-file\n", ...files }), "config");
}

const getCrd = async (options) =>
  new ClusterClient(await loadKubeconfig(nodeHost, kubeconfig(options))).getCrd("a.example.com");
const plugin = (script, more = {}) => ({
  exec: {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: process.execPath,
    args: ["-e", script],
    ...more,
  },
});
const printing = (status) => `console.log(JSON.stringify({ status: ${status} }))`;
const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });

describe("a kubeconfig", () => {
  const inline = {
    "client-certificate-data": base64(clientIdentity.cert),
    "client-key-data": base64(clientIdentity.key),
  };
  const issued = JSON.stringify({ clientCertificateData: clientIdentity.cert, clientKeyData: clientIdentity.key });
  const noCaFile = { "certificate-authority": undefined };

  it.each([
    { name: "a token", given: {}, want: bearer("secret") },
    { name: "a token file", given: { user: { tokenFile: "token" } }, want: bearer("from-file") },
    { name: "an inline certificate", given: { user: inline }, want: { client: "developer" } },
    {
      name: "certificate files",
      given: { user: { "client-certificate": "me.pem", "client-key": "me.key" } },
      want: { client: "developer" },
    },
    {
      name: "an inline CA",
      given: { cluster: { ...noCaFile, "certificate-authority-data": base64(serverIdentity.cert) } },
      want: bearer("secret"),
    },
    {
      name: "no verification",
      given: { cluster: { ...noCaFile, "insecure-skip-tls-verify": true } },
      want: bearer("secret"),
    },
    {
      name: "impersonation",
      given: { user: { token: "t", as: "ci" } },
      want: { headers: { "impersonate-user": "ci" } },
    },
    {
      name: "a plugin that gives a token",
      given: {
        user: plugin(printing("{ token: process.env.PROFILE + JSON.parse(process.env.KUBERNETES_EXEC_INFO).kind }"), {
          env: [{ name: "PROFILE", value: "dev-" }],
        }),
      },
      want: bearer("dev-ExecCredential"),
    },
    {
      name: "a plugin that gives a certificate",
      given: { user: plugin(printing(issued), { env: null }) },
      want: { client: "developer" },
    },
  ])("may hold $name", async ({ given, want }) => {
    expect((await getCrd(given)).status).toBe(200);
    expect(requests).toMatchObject([want]);
  });

  it("keeps the path of a server behind a gateway", async () => {
    await getCrd({ cluster: { server: `https://127.0.0.1:${server.address().port}/clusters/c1/` } });
    expect(requests[0].url).toBe("/clusters/c1/apis/apiextensions.k8s.io/v1/customresourcedefinitions/a.example.com");
  });

  it.each([
    { given: { top: { "current-context": "" } }, want: "sets no current-context" },
    { given: { context: { cluster: "mok" } }, want: 'no cluster "mok"; did you mean "mock"?' },
    { given: { cluster: { server: "ftp://127.0.0.1" } }, want: "must be an https URL" },
    { given: { cluster: { "proxy-url": "http://127.0.0.1" } }, want: "proxy-url is not supported" },
    { given: { cluster: { "certificate-authority": "gone.pem" } }, want: "cannot read" },
    { given: { user: { "auth-provider": { name: "oidc" } } }, want: "auth-provider is not supported" },
    { given: { user: { exec: { apiVersion: "v1" } } }, want: "exec.command is missing" },
    { given: { user: plugin("process.exit(3)") }, want: "failed with exit status 3" },
    { given: { user: plugin("console.log('secret')") }, want: "printed no ExecCredential" },
    { given: { user: plugin("", { command: "./gone" }) }, want: "could not run" },
  ])("is refused, with no secret shown: $want", async ({ given, want }) => {
    const errors = await inputFaults(loadKubeconfig(nodeHost, kubeconfig(given)));
    expect(errors).toMatchObject([{ message: expect.stringContaining(want), line: 1 }]);
    expect(JSON.stringify(errors)).not.toContain("secret");
  });

  it("sends nothing to a server that its CA did not sign", async () => {
    const [{ code }] = await inputFaults(getCrd({ cluster: { "certificate-authority": "me.pem" } }));
    expect([code, requests]).toEqual(["cluster-unreachable", []]);
  });

  it("cannot run on credentials that are refused", async () => {
    answer = () => [401, {}];
    expect((await inputFaults(getCrd({})))[0].message).toContain("does not accept the credentials");
  });
});

const invalid = (...fields) => ({ details: { causes: fields.map((field) => ({ field, message: "no" })) } });

describe("test --kubeconfig", () => {
  const rejected = [{ field: "spec.size", message: "too big" }];
  const tests = [
    { name: "big", object: widget({ size: 11 }, { metadata: { name: "w", namespace: "prod" } }), rejected },
    { name: "an update", object: widget({ size: 1 }), old: widget({}) },
  ];
  const config = () => projectOf({ crds: [crd], files: { "fixtures/a.yaml": { tests } } });
  const replay = async (installed, verdict) => {
    answer = (body) => (body ? verdict : installed);
    return (await testProject(nodeHost, { config: config(), kubeconfig: kubeconfig({ context: { namespace: "ci" } }) }))
      .results.cluster;
  };

  it("counts the updates and steps that it does not send", async () => {
    const steps = [{ set: { "spec.size": 2 } }, { set: { "spec.size": 3 } }];
    const files = { "fixtures/a.yaml": { tests: [...tests, { name: "grows", object: widget({ size: 1 }), steps }] } };
    answer = (body) => (body ? [201, {}] : [200, crd]);
    const { results } = await testProject(nodeHost, {
      config: projectOf({ crds: [crd], files }),
      kubeconfig: kubeconfig(),
    });
    expect(results.cluster).toMatchObject({ agreed: 1, disagreed: 1, notSent: 3 });
  });

  it("only reads CRDs, and makes dry-run creates in the context's namespace", async () => {
    expect(await replay([200, crd], [422, invalid("spec.size")])).toMatchObject({ agreed: 1, diagnostics: [] });
    expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
      "GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com",
      "POST /apis/example.com/v1/namespaces/ci/widgets?dryRun=All&fieldValidation=Strict",
    ]);
    expect(requests[1].body.metadata.namespace).toBe("ci");
  });

  it.each([
    { installed: [200, crd], verdict: [201, {}], want: ["error cluster-disagrees"], sent: 2 },
    {
      installed: [200, crd],
      verdict: [409, { reason: "AlreadyExists" }],
      want: ["warning cluster-not-checked", "error cluster-not-checked"],
      sent: 2,
    },
    {
      installed: [200, crd],
      verdict: [429, {}, { "Retry-After": "0" }],
      want: ["warning cluster-not-checked", "error cluster-not-checked"],
      sent: 12,
    },
    {
      installed: [200, crd],
      verdict: [429, {}, { "Retry-After": "3600" }],
      want: ["warning cluster-not-checked", "error cluster-not-checked"],
      sent: 2,
    },
    { installed: [404, {}], verdict: [201, {}], want: ["error cluster-crd"], sent: 1 },
    {
      installed: [200, crdOf("Widget", {}, { scope: "Namespaced" })],
      verdict: [201, {}],
      want: ["error cluster-crd"],
      sent: 1,
    },
  ])("reports $want", async ({ installed, verdict, want, sent }) => {
    const { diagnostics, agreed } = await replay(installed, verdict);
    expect([diagnostics.map(({ severity, code }) => `${severity} ${code}`), agreed, requests.length]).toEqual([
      want,
      0,
      sent,
    ]);
  });

  it.each([
    { given: { "Retry-After": "2" }, wait: 2000 },
    { given: { "Retry-After": new Date(0).toUTCString() }, wait: 0 },
    { given: {}, wait: 1000 },
  ])("waits $wait ms after a 429 with $given", async ({ given, wait }) => {
    const events = [];
    vi.mocked(sleep).mockImplementationOnce(async (milliseconds) => {
      await new Promise((resolve) => setTimeout(resolve, 100));
      events.push(milliseconds);
    });
    answer = () => (events.push("request") > 1 ? [200, crd] : [429, {}, given]);
    expect((await getCrd({})).status).toBe(200);
    expect(events).toEqual(["request", wait, "request"]);
  });

  it("asks no cluster without the option, whatever the environment says", async () => {
    vi.stubEnv("KUBECONFIG", kubeconfig());
    const { results } = await testProject(nodeHost, { config: config() }).finally(vi.unstubAllEnvs);
    expect([results.cluster, requests]).toEqual([undefined, []]);
  });
});

describe("compareAnswer", () => {
  const accepted = { causes: [], unknownFields: [] };
  const refused = { ...accepted, causes: [{ field: "spec.a", reason: "FieldValueInvalid", message: "no", path: [] }] };
  const misspelt = { ...accepted, unknownFields: [{ field: "spec.b", path: [] }] };
  const denial = {
    message: "widgets \"w\" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request",
  };

  it.each([
    { ours: accepted, status: 201, body: {}, want: "agrees" },
    { ours: accepted, status: 422, body: invalid("spec.a"), want: "error" },
    { ours: refused, status: 422, body: invalid("spec.c"), want: "warning" },
    { ours: misspelt, status: 400, body: { message: 'strict decoding error: unknown field "spec.b"' }, want: "agrees" },
    { ours: misspelt, status: 201, body: {}, want: "error" },
    { ours: accepted, status: 403, body: { reason: "Forbidden" }, want: "not-checked" },
    { ours: refused, status: 404, body: { reason: "NotFound" }, want: "not-checked" },
    { ours: accepted, status: 400, body: { message: 'admission webhook "w" denied the request' }, want: "not-checked" },
    { ours: accepted, status: 422, body: denial, want: "not-checked" },
    { ours: accepted, status: 302, body: undefined, want: "not-checked" },
  ])("takes $status as $want", ({ ours, want, ...given }) => {
    const { outcome, diagnostic } = compareAnswer({ title: "it", manifest: { locate: () => ({}) } }, ours, given);
    expect(diagnostic?.severity ?? outcome).toBe(want);
  });
});

describe("installedDifference", () => {
  const withField = (field) => crdOf("Widget", { properties: { description: { type: "string", ...field } } });

  it.each([
    { ours: { nullable: false, required: [], description: "a" }, theirs: {}, want: undefined },
    { ours: { default: "" }, theirs: {}, want: "default" },
    { ours: { maxLength: 0 }, theirs: {}, want: "maxLength" },
    { ours: {}, theirs: { enum: [""] }, want: "enum" },
    {
      ours: { "x-kubernetes-validations": [{ rule: "a" }] },
      theirs: { "x-kubernetes-validations": [{ rule: "b" }] },
      want: "rule",
    },
  ])("finds $want", ({ ours, theirs, want }) => {
    expect(installedDifference(withField(ours), withField(theirs))?.at(-1)).toBe(want);
  });
});
