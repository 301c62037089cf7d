import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LAST_APPLIED } from "../../generator/admission/apply/last-applied.ts";
import { isUnknowable } from "../../generator/admission/causes.ts";
import { createValidator } from "../../generator/cluster/judge.ts";
import { ANSWERS, designedHistories } from "../cluster/designed-histories.ts";
import { firstDifference } from "../cluster/support.ts";
import { ApiServer, CRDS } from "../support/api-server.ts";
import { randomHistory, randomManifest } from "./random-histories.ts";
import { recordHistories, sendRequest } from "./send-history.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 48);
const ROUNDS = ["server", "client", "client", "server", "server", undefined, "client", "server"];
const COMMANDS = { client: ["apply"], server: ["apply", "--server-side", "--force-conflicts"], undefined: ["replace"] };

const histories = Array.from({ length: RUNS }, (_, index) => randomHistory(SEED + index));
let server: ApiServer;
let recorded = [];

beforeAll(async () => {
  server = await ApiServer.start(process.env.KUBERNETES);
  recorded = await recordHistories(server, histories);
}, 900_000);
afterAll(() => server?.stop());

const shortest = (found) =>
  found
    .map((one) => JSON.stringify(one))
    .sort((a, b) => a.length - b.length)
    .slice(0, 4);

test("the cluster answers random histories as a server does", () => {
  expect(recorded.flatMap(({ answers }) => answers).filter(({ code }) => code < 300).length).toBeGreaterThan(RUNS * 3);
  expect(shortest(recorded.map(firstDifference).filter(Boolean))).toEqual([]);
});

test("and those that were designed", async () => {
  const designed = await recordHistories(server, designedHistories());
  if (process.env.RECORD)
    writeFileSync(ANSWERS, designed.map(({ steps: _, ...rest }) => `${JSON.stringify(rest)}\n`).join(""));
  expect(shortest(designed.map(firstDifference).filter(Boolean))).toEqual([]);
});

/** Sends them all in one run of kubectl, and gives the groups of those that it reports as done. */
async function kubectl(apply, objects) {
  let output: string;
  try {
    const input = objects.map((object) => JSON.stringify(object)).join("\n");
    output = server.kubectl([...COMMANDS[apply], "-f", "-", "-o", "name"], input);
  } catch (thrown) {
    output = thrown.stdout;
  }
  // The server may have closed an idle connection while kubectl blocked this thread.
  await sleep(100);
  return new Set(output.split("\n").map((line) => line.replace(/^thing\.|\/a$/g, "")));
}

const dumpOf = async (object, apiVersion = object.apiVersion) =>
  (await sendRequest(server, { verb: "get", object: { ...object, apiVersion } })).object;

function content({ metadata: { labels, finalizers, annotations = {} }, spec }) {
  const { [LAST_APPLIED]: _, ...own } = annotations;
  return { spec, labels, finalizers, annotations: own };
}

/** What a user may give of the live object: all that counts, or less. */
async function inputsFor(manifest, { spec: { group, versions } }) {
  const old = await dumpOf(manifest);
  if (!old) return [];
  const { managedFields = [], ...bare } = old.metadata;
  const inputs = [{ isWhole: managedFields.length > 0, old, manager: "kubectl" }];
  // Unless it is named, the client is looked for among those who have applied.
  if (
    managedFields.some(
      ({ manager, operation, subresource }) => manager === "kubectl" && operation === "Apply" && !subresource,
    )
  )
    inputs.push({ old });
  // A bare dump cannot show an owner in a version that is gone, and none is guessed.
  if (managedFields.every(({ apiVersion }) => versions.some(({ name }) => apiVersion === `${group}/${name}`)))
    inputs.push({ old: { ...old, metadata: bare } });
  for (const { name, served } of versions) {
    const other = served && `${group}/${name}` !== manifest.apiVersion && (await dumpOf(manifest, `${group}/${name}`));
    if (other) inputs.push({ old: other, manager: "kubectl" });
  }
  return inputs;
}

test("what random histories leave, kubectl updates as the validator says, unless that withholds its verdict", {
  timeout: 900_000,
}, async () => {
  const crds = (await server.send("GET", CRDS)).body.items.filter(({ spec }) => spec.group.startsWith("seed-"));
  const counts = { accepted: 0, refused: 0, withheld: 0 };
  const differences = [];
  for (const [round, apply] of ROUNDS.entries()) {
    const trials = [];
    for (const [index, crd] of crds.entries()) {
      const manifest = randomManifest((SEED + index) * ROUNDS.length + round, crd);
      trials.push({ crd, manifest, inputs: await inputsFor(manifest, crd) });
    }
    const done = await kubectl(
      apply,
      trials.map(({ manifest }) => manifest),
    );
    for (const { crd, manifest, inputs } of trials) {
      const { validate } = createValidator([crd], { kubernetes: server.version });
      const [isAccepted, stored] = [done.has(crd.spec.group), await dumpOf(manifest)];
      for (const { isWhole, ...options } of inputs) {
        const { ok, causes, object } = validate(manifest, { ...options, apply });
        const isWithheld = !isWhole && causes.some(isUnknowable);
        counts[isWithheld ? "withheld" : isAccepted ? "accepted" : "refused"]++;
        const isSame = !(ok && isWhole && stored) || isDeepStrictEqual(content(object), content(stored));
        if (!isWithheld && (ok !== isAccepted || !isSame))
          differences.push({ apply, isWhole, isAccepted, causes, manifest, ...options, object, stored, crd: crd.spec });
      }
    }
  }
  expect(shortest(differences)).toEqual([]);
  expect(counts.accepted).toBeGreaterThan(3 * counts.withheld);
  expect(counts.refused).toBeGreaterThan(RUNS);
});
