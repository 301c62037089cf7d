import { hash } from "node:crypto";
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { maskCredentials, withoutCredentials } from "../../generator/common/credentials.ts";
import { listenToProgress } from "../../generator/common/progress.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { buildCrds } from "../../generator/workspace/build.ts";
import { loadProject } from "../../generator/workspace/project.ts";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { emptyCache, serve } from "../support/sources.ts";
import { project, specWith, widgetYaml } from "../support/widgets.ts";

const [CRD, NEWER] = [widgetYaml(), widgetYaml({ v1: specWith("size", { maximum: 9 }) })];
const configOf = (url: string) => `crds:\n  - url: ${url}\noutput: { crds: out }\n`;
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

beforeEach(() => void emptyCache());

test("a URL is pinned by its hash, fetched once, and may not change", async () => {
  let text = CRD;
  const { host, requests } = await serve((_, response) => response.end(text));
  const { run, read, dir } = project(configOf(`http://${host}/v1/crds.yaml`), {});
  await run();
  expect(read("crdsmith.lock")).toContain(hash("sha256", CRD));
  text = NEWER;
  expect(codesOf(await run(true))).toEqual([]);
  expect(requests).toHaveLength(1);
  emptyCache();
  expect(codesOf(await run())).toEqual(["source-changed"]);
  expect(read("out/crds.yaml")).toBe(CRD);
  writeFiles(dir, { "crdsmith.yaml": configOf(`http://${host}/v2/crds.yaml`) });
  await run();
  expect(read("out/crds.yaml")).toBe(NEWER);
  expect(read("crdsmith.lock")).not.toContain("/v1/");
});

test("credentials are sent to their own origin, kept nowhere, and do not move the pin", async () => {
  const cache = emptyCache();
  const store = await serve((_, response) => response.end(CRD));
  const front = await serve((_, response) => response.writeHead(302, { location: `http://${store.host}/` }).end());
  const { run, read } = project(configOf(`http://me:s3cret%2F@${front.host}/get?v=\${V}&token=\${TOKEN}`), {});
  vi.stubEnv("V", "1").stubEnv("TOKEN", "s3cret-a");
  expect(codesOf(await run())).toEqual([]);
  expect(front.requests[0].url).toBe("/get?v=1&token=s3cret-a");
  expect(front.requests[0].headers.authorization).toBe(`Basic ${btoa("me:s3cret/")}`);
  expect(store.requests[0].headers.authorization).toBeUndefined();
  expect(read("out/get.yaml")).toBe(CRD);
  expect(read("crdsmith.lock") + JSON.stringify(readTree(cache))).not.toContain("s3cret");
  vi.stubEnv("TOKEN", "s3cret-b");
  expect(codesOf(await run(true))).toEqual([]);
  vi.stubEnv("V", "2");
  expect(codesOf(await run(true))).toEqual(["drift"]);
});

function endlessly(response, part: Buffer | string, pause: number) {
  if (!response.destroyed) response.write(part, () => setTimeout(() => endlessly(response, part, pause), pause));
}

test.each([
  ["source-missing", "HTTP 404", (response) => response.writeHead(404).end(CRD)],
  ["source-unreachable", "HTTP 503", (response) => response.writeHead(503).end()],
  ["source-missing", "a web page", (response) => response.end("<!DOCTYPE html><p>Sign in")],
  ["no-crds", "there is no CRD", (response) => response.end()],
  ["source-unreachable", "closed", (response) => response.write(CRD, () => response.socket.end())],
  ["source-unreachable", "redirect count", (response) => response.writeHead(302, { location: "/again" }).end()],
  ["limit-exceeded", "64 MiB", (response) => endlessly(response, Buffer.alloc(2 ** 22), 0)],
])("%s: %s", async (code, cause, answer) => {
  const cache = emptyCache();
  const { host } = await serve((_, response) => answer(response));
  const { run, dir } = project(configOf(`http://me:s3cret@${host}/crds.yaml?t=s3cret`), {});
  const { diagnostics } = await run();
  expect(diagnostics).toMatchObject([{ code, line: 2, message: expect.stringContaining(cause) }]);
  expect(diagnostics[0].message).toContain(`http://${host}/crds.yaml`);
  expect(JSON.stringify(diagnostics)).not.toContain("s3cret");
  expect([readdirSync(dir), readdirSync(cache)]).toEqual([["crdsmith.yaml"], []]);
});

test("a download shows progress, and ends when it is silent or takes too long", async () => {
  const { host } = await serve(({ url }, response) => url === "/silent" || endlessly(response, "#", 1));
  const shown: string[] = [];
  listenToProgress((activity) => shown.push(activity));
  vi.stubEnv("CRDSMITH_FETCH_TIMEOUT", "0.4");
  const config = `crds: [{ url: "http://${host}/silent" }, { url: "http://${host}/slow" }]`;
  const { diagnostics } = await project(config, {}).run();
  listenToProgress(undefined);
  expect(diagnostics.map(({ message }) => message)).toEqual([
    `cannot read http://${host}/silent: no answer for 0.4 s`,
    `cannot read http://${host}/slow: it took longer than 4 s`,
  ]);
  expect(shown).toContain(`Fetching 0.0 MiB of http://${host}/slow`);
});

test("without a pin, a source is looked at again after an hour, and its last content serves offline", async () => {
  const cache = emptyCache();
  let text = CRD;
  const { host, stop } = await serve((_, response) => response.end(text));
  const { dir } = project(configOf(`http://${host}/crds.yaml`), {});
  const build = async () => buildCrds(await loadProject(nodeHost, join(dir, "crdsmith.yaml")));
  const age = () => Object.keys(readTree(cache)).map((name) => utimesSync(join(cache, name), 0, 0));
  await build();
  text = NEWER;
  expect((await build()).inputs[0].asRead).toBe(CRD);
  age();
  expect((await build()).inputs[0].asRead).toBe(NEWER);
  age();
  stop();
  expect(await build()).toMatchObject({
    inputs: [{ asRead: NEWER }],
    diagnostics: [{ severity: "warning", code: "source-unreachable" }],
  });
});

test.each([
  ["http://me:s3cret@127.0.0.1/a.yaml", "this is a URL, and no path"],
  ["{ url: 'file:///a.yaml' }", "no http or https URL"],
  ["{ url: 'http://me:s3cret/x@127.0.0.1/a.yaml' }", "no http or https URL"],
  ["{ url: 'http://me:s3cret@127.0.0.1/a.yaml', ref: v1 }", '"ref" does not go with "url"'],
  ["{ ulr: 'http://me:s3cret@127.0.0.1/a.yaml' }", 'did you mean "url"'],
  ["{ url: 'http://me:s3cret@127.0.0.1/a.yaml' }}", ""],
  ["{ git: up }", 'needs a "ref"'],
  ["{ path: crds }", 'needs "git" or "url"'],
])("the entry %s is refused", async (entry, message) => {
  const { diagnostics } = await project(`crds:\n  - ${entry}\n`, {}).run();
  expect(diagnostics).toMatchObject([{ severity: "error", line: 2, message: expect.stringContaining(message) }]);
  expect(JSON.stringify(diagnostics)).not.toContain("s3cret");
});

test.each([
  ["https://a:b@c@example.com/x?k=v", "https://example.com/x", "https://*****@example.com/x?***"],
  ["https://example.com:8443/repo@v1/a.yaml", undefined, undefined],
  ["git@example.com:org/repo", undefined, undefined],
])("%s is shown without its credentials", (address, stored, masked) => {
  expect([withoutCredentials(address), maskCredentials(address)]).toEqual([stored ?? address, masked ?? address]);
});

test.each([
  { config: "crds: [{ url: 'http://me:my s3cret@127.0.0.1/a.yaml' }]", want: "no http or https URL" },
  { config: "crds: [{ url: 'me:s3cret@127.0.0.1/a.yaml' }]", want: "no http or https URL" },
  { config: "crds: ${ADDRESS}", want: "http://127.0.0.1/a.yaml is a URL, and no path" },
  { config: "{}", args: ["lint", "http://me:s3cret@127.0.0.1/a.yaml"], want: "is a URL, and no path" },
])("an address in the wrong form or place is refused without its password: $config", ({ config, args, want }) => {
  const env = { ADDRESS: "http://me:s3cret@127.0.0.1/a.yaml?token=s3cret" };
  const { status, stdout, stderr } = crdsmith(args ?? ["generate"], {
    cwd: tempProject({ "crdsmith.yaml": config }),
    env,
  });
  expect(status).toBe(2);
  expect(stdout + stderr).toContain(want);
  expect(stdout + stderr).not.toContain("s3cret");
});
