import { afterAll, beforeAll, expect, test } from "vitest";
import { isObject, jsonEquals } from "../../generator/common/json.ts";
import { changesBetween } from "../diff/support.ts";
import { randomUpgrade } from "../diff/upgrades.ts";
import { ApiServer, CRDS, eventually } from "../support/api-server.ts";

const COUNT = Number(process.env.DIFF_CHANGES ?? 30);
const FIRST_SEED = Number(process.env.SEED ?? 1);
/** The server holds back each create for two seconds while a CRD is new, so several cases run at once. */
const AT_ONCE = 10;
const DRY = "&dryRun=All";

let server: ApiServer;
beforeAll(async () => {
  server = await ApiServer.start();
});
afterAll(() => server?.stop());

const named = (object, name) => ({ ...object, metadata: { name } });
const isOk = ({ status }) => status < 300;
const dataOf = ({ body: { apiVersion: _version, metadata: _metadata, ...data } }) => data;
const urlOf = ({ apiVersion, metadata }, tail = "") => `/apis/${apiVersion}/widgets/${metadata.name}${tail}`;
const STRICT = "?fieldValidation=Strict&fieldManager=test";

const read = (object) => server.send("GET", urlOf(object));
const create = (object, flags = "") =>
  server.send("POST", `/apis/${object.apiVersion}/widgets${STRICT}${flags}`, object);
const apply = (object, flags = "") => server.send("PATCH", `${urlOf(object, STRICT)}&force=true${flags}`, object);

async function replace(object, flags = "", subresource?) {
  const { metadata } = (await read(object)).body;
  return server.send("PUT", urlOf(object, subresource ? "/status" : "") + STRICT + flags, { ...object, metadata });
}

/** With its status, where the version has a subresource for that. */
async function store(object, send = create) {
  const answer = await send(object);
  if (!isOk(answer) || object.status === undefined) return answer;
  const written = await replace(object, "", "status");
  return written.status === 404 ? answer : written;
}

/** The server warns of a deprecated version from the moment that it serves the new schemas. */
async function upgrade(crd) {
  const path = `${CRDS}/${crd.metadata.name}`;
  const versions = crd.spec.versions.map((version) => ({ ...version, deprecated: true }));
  let answer = { status: 409 };
  await eventually("the upgrade meets no conflict", async () => {
    const { metadata } = (await server.send("GET", path)).body;
    answer = await server.send("PUT", path, { ...crd, metadata, spec: { ...crd.spec, versions } });
    return answer.status !== 409;
  });
  for (const { name } of isOk(answer) ? versions.filter(({ served }) => served) : []) {
    const probe = named({ apiVersion: `${crd.spec.group}/${name}` }, "none");
    await eventually("the upgrade is served", async () => (await read(probe)).warnings.length > 0);
  }
  return answer;
}

/** Whether every value of `before` is still in `after`. */
function keeps(before, after) {
  if (Array.isArray(before))
    return after?.length === before.length && before.every((item, at) => keeps(item, after[at]));
  if (!isObject(before)) return before === after;
  return isObject(after) && Object.entries(before).every(([key, value]) => keeps(value, after[key]));
}

/** What a client does with a stored object. Each is a dry run, so that it can be sent under both CRDs. */
function requestsFor(object, other, apiVersions) {
  const again = async (one) => replace((await read(one)).body, DRY);
  const edited = { ...object, spec: other.spec, status: other.status };
  return [
    ...apiVersions.flatMap((apiVersion) => [
      [`read as ${apiVersion}`, () => read({ ...object, apiVersion })],
      [`replace as read, as ${apiVersion}`, () => again({ ...object, apiVersion })],
    ]),
    ["replace", () => replace(object, DRY)],
    ["apply", () => apply(object, DRY)],
    ["create", () => create(named(object, "fresh"), DRY)],
    ["replace with another", () => replace(edited, DRY)],
    ["apply another", () => apply(edited, DRY)],
    ["write another status", () => replace(edited, DRY, "status")],
  ];
}

/** Stores the objects, and gives each request that the old CRD accepts, with its answer. */
async function acceptedRequests({ old, objects }) {
  const apiVersions = old.spec.versions.filter(({ served }) => served).map(({ name }) => `${old.spec.group}/${name}`);
  const all = objects.map((object, index) => named(object, `object-${index}`));
  const answers = await Promise.all(all.map((object, index) => store(object, index % 4 < 2 ? apply : create)));
  const stored = all.filter((_, index) => isOk(answers[index]));
  const accepted = [];
  for (const [index, object] of stored.entries()) {
    const other = [...stored.slice(index + 1), ...stored].find(({ apiVersion }) => apiVersion === object.apiVersion);
    for (const [what, send] of requestsFor(object, other, apiVersions)) {
      const before = await send();
      if (isOk(before)) accepted.push({ what, object, other, send, before });
    }
  }
  return { stored, accepted };
}

/** Sends a witness under the old CRD, and gives a function that tells whether it holds under the new one. */
async function prepareWitness({ witness, old, subresource, loss }, name) {
  const object = named(witness, name);
  const send = (flags) => (old ? replace(object, flags, subresource) : create(object, flags));
  if (old && !isOk(await store(named(old, name)))) return () => false;
  const before = await send(loss === "read" ? "" : DRY);
  return async () => {
    const after = loss === "read" ? await read(object) : await send(DRY);
    if (!loss) return isOk(before) && [400, 422].includes(after.status);
    return isOk(before) && isOk(after) && !jsonEquals(dataOf(before), dataOf(after));
  };
}

async function tryUpgrade(seed, count) {
  const change = randomUpgrade(seed);
  const { old, next, steps } = change;
  const changes = changesBetween([old], [next]);
  const effect = ["breaking", "unknown"].find((grave) => changes.some((one) => one.effect === grave)) ?? "compatible";
  const wrong = [];
  count(effect);
  for (const step of new Set(steps)) count(`step: ${step}`);

  await server.install(old);
  const witnessed = changes.filter(({ witness }) => witness);
  const [{ stored, accepted }, ...tests] = await Promise.all([
    effect === "compatible" ? acceptedRequests(change) : { stored: [], accepted: [] },
    ...witnessed.map((one, index) => prepareWitness(one, `witness-${index}`)),
  ]);
  const upgraded = await upgrade(next);
  if (isOk(upgraded) === changes.some(({ refusal, witness }) => refusal && !witness))
    wrong.push({ upgrade: upgraded.body.message ?? "accepted" });
  if (!isOk(upgraded)) count("refused upgrades");

  for (const [index, one] of isOk(upgraded) ? witnessed.entries() : []) {
    count(`witnesses: ${one.loss ? `loss on ${one.loss}` : (one.subresource ?? (one.old ? "update" : "create"))}`);
    if (!(await tests[index]())) wrong.push({ doesNotHold: one });
  }
  for (const { send, before, ...request } of isOk(upgraded) ? accepted : []) {
    const after = await send();
    count("requests");
    if (!isOk(after) || !keeps(dataOf(before), dataOf(after)))
      wrong.push({ ...request, before: dataOf(before), after: after.body.message ?? dataOf(after) });
  }
  for (const object of isOk(upgraded) ? stored : []) {
    const before = await read(object);
    const written = await replace(before.body);
    count("objects");
    if (isOk(written) && !keeps(dataOf(before), dataOf(await read(object)))) wrong.push({ what: "rewrite", object });
  }
  await server.send("DELETE", `${CRDS}/${old.metadata.name}`);
  const told = changes.map(({ effect, version, path, message }) => `${effect} ${version} ${path}: ${message}`);
  return wrong.slice(0, 1).map((first) => JSON.stringify({ seed, told, ...first }));
}

test(`in ${COUNT} random upgrades, every witness holds and nothing compatible refuses or loses`, {
  timeout: 3_600_000,
}, async () => {
  const counts = {};
  const count = (key) => Object.assign(counts, { [key]: (counts[key] ?? 0) + 1 });
  const seeds = Array.from({ length: COUNT }, (_, index) => FIRST_SEED + index).values();
  const wrong = [];
  const work = async () => {
    for (const seed of seeds) {
      const found = await tryUpgrade(seed, count);
      // A long run tells of each at once.
      for (const line of found) console.error(line);
      wrong.push(...found);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  console.log(Object.fromEntries(Object.entries(counts).sort()));
  expect(wrong).toEqual([]);
  expect(counts.requests).toBeGreaterThan(COUNT * 10);
});
