import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LAST_APPLIED } from "../../generator/admission/apply/last-applied.ts";
import { createValidator } from "../../generator/cluster/judge.ts";
import { ApiServer } from "../support/api-server.ts";
import { GADGETS, manifestBody } from "./apply-inputs.ts";

const SEED = Number(process.env.SEED ?? 11);
const RUNS = Number(process.env.RUNS ?? 120);
const COLLECTION = "/apis/apply.example.com/v1/namespaces/default/gadgets";
const FLAGS = { client: [], server: ["--server-side", "--force-conflicts"] };

const validator = createValidator([GADGETS]);
let server: ApiServer;

beforeAll(async () => {
  server = await ApiServer.start();
  await server.install(GADGETS);
}, 300_000);
afterAll(() => server?.stop());

function manifests(prefix, seed, faultiness) {
  return fc.sample(manifestBody(faultiness), { seed, numRuns: RUNS }).map(({ metadata, ...body }, index) =>
    JSON.parse(
      JSON.stringify({
        apiVersion: "apply.example.com/v1",
        kind: "Gadget",
        metadata: { ...metadata, name: `${prefix}-${index}`, namespace: "default" },
        ...body,
      }),
    ),
  );
}

/** Applies them all in one run of kubectl, and gives the names that it reports as done. */
async function kubectlApply(objects, mode): Promise<Set<string>> {
  let output: string;
  try {
    const input = objects.map((object) => JSON.stringify(object)).join("\n");
    output = server.kubectl(["apply", "-f", "-", "-o", "name", ...FLAGS[mode]], input);
  } catch (thrown) {
    output = thrown.stdout;
  }
  // The server may have closed an idle connection while kubectl blocked this thread.
  await sleep(50);
  return new Set(output.split("\n").map((line) => line.split("/")[1]));
}

async function dumps(): Promise<Map<string, object>> {
  const { body } = await server.send("GET", COLLECTION);
  return new Map(body.items.map((item) => [item.metadata.name, item]));
}

function content({ metadata: { labels, finalizers, annotations = {} }, ...body }) {
  const { [LAST_APPLIED]: _, ...own } = annotations;
  return { ...body, labels, finalizers, annotations: own };
}

/** Applies with kubectl, and expects our verdict and stored object for each to be the server's. */
async function compare(objects, mode, oldOf) {
  const accepted = await kubectlApply(objects, mode);
  const stored = await dumps();
  // The other writer's manifests are as like these as kubectl's own were.
  const manager = mode === "server" ? "kubectl" : undefined;
  const differences = objects.flatMap((object) => {
    const { name } = object.metadata;
    const old = oldOf(name);
    const { causes, unknownFields, object: result } = validator.validate(object, { old, apply: mode, manager });
    const ours = causes.length + unknownFields.length === 0 ? content(result) : "refused";
    const theirs = accepted.has(name) ? content(stored.get(name)) : "refused";
    return isDeepStrictEqual(ours, theirs) ? [] : [JSON.stringify({ old, object, causes, ours, theirs })];
  });
  expect(differences.sort((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);
  const taken = objects.filter(({ metadata }) => accepted.has(metadata.name));
  expect(taken.length).toBeGreaterThan(objects.length / 5);
  expect(taken.length).toBeLessThan(objects.length);
  return new Map(taken.map((object) => [object.metadata.name, object]));
}

/** Half of the objects get a server-side apply of another manager, and half a merge patch. */
async function writeAsAnother(objects) {
  for (const [index, object] of objects.entries()) {
    const path = `${COLLECTION}/${object.metadata.name}?fieldManager=operator`;
    if (index % 2) await server.send("PATCH", `${path}&force=true`, object);
    else await server.send("PATCH", path, object, "application/merge-patch+json");
    await server.send("PATCH", path.replace("?", "/status?"), { ...object, status: { phase: "a" } });
  }
}

const among = (existing, objects) => objects.filter(({ metadata }) => existing.has(metadata.name));

describe("apply, against kubectl and a server", { timeout: 600_000 }, () => {
  it.each(["server", "client"])("%s: a first apply, then a second over that manifest", async (mode) => {
    const first = await compare(manifests(mode, SEED, 1), mode, () => undefined);
    await compare(among(first, manifests(mode, SEED + 1, 1)), mode, (name) => first.get(name));
  });

  it.each([
    ["server", "server"],
    ["client", "client"],
    ["client", "server"],
    ["server", "client"],
  ])("%s, a second manager, then %s over the live dump", async (before, mode) => {
    const prefix = `${before}-${mode}`;
    const existing = await kubectlApply(manifests(prefix, SEED + 2, 0), before);
    await writeAsAnother(among(existing, manifests(prefix, SEED + 3, 0)));
    for (const round of [4, 5]) {
      const live = await dumps();
      await compare(among(existing, manifests(prefix, SEED + round, 1)), mode, (name) => live.get(name));
    }
  });
});
