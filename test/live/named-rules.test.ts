import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createValidator } from "../../generator/cluster/judge.ts";
import { prove } from "../../generator/prove/proof.ts";
import { DETOURS, EARLIER, historyIn, INT, OPEN } from "../inject/named/detours.ts";
import { RULES, scenarios } from "../inject/named/scenarios.ts";
import {
  crdWith,
  generated,
  generatedIfPossible,
  LABEL_SPECS,
  labelCases,
  labelConfig,
  object,
} from "../inject/named/support.ts";
import { ApiServer, CRDS, eventually } from "../support/api-server.ts";

const SCENARIOS = Number(process.env.NAMED_RULE_RUNS ?? 5);
const WRITES = 12;

const inGroup = (crd, group) => ({ ...crd, metadata: { name: `widgets.${group}` }, spec: { ...crd.spec, group } });

describe.each(["1.30", "1.34"])("on a %s server", (version) => {
  let server: ApiServer;
  let groups = 0;
  beforeAll(async () => {
    server = await ApiServer.start(version);
  });
  afterAll(() => server?.stop());

  /** Installs a CRD in a group of its own. The result writes an object, and gives it as stored, or nothing if refused. */
  async function installed(crd) {
    const group = `g${groups++}.example.com`;
    await server.install(inGroup(crd, group));
    return async (method, path, object) => {
      const sent = { ...object, apiVersion: `${group}/v1` };
      const { status, body } = await server.send(method, `/apis/${group}/v1/widgets${path}`, sent);
      if (status >= 300 && status !== 422) throw new Error(body.message);
      return status === 422 ? undefined : body;
    };
  }

  it.concurrent.each(Object.keys(RULES))("%s does what it means", async (rule) => {
    const verdicts = new Set();
    for (const scenario of fc.sample(scenarios(rule), { seed: 11, numRuns: SCENARIOS })) {
      const { crd, entry, objects, subresource, isAboutUpdates, holds } = scenario;
      const subject = generatedIfPossible(scenario, version);
      if (!subject || subject.diagnostics.some(({ message }) => message.includes("before Kubernetes"))) continue;
      const write = await installed(subject.crds[0]);
      const plain = createValidator([crd]);
      const picked = fc.sample(fc.constantFrom(...objects), { seed: 3, numRuns: 2 * WRITES });
      for (let index = 0; index < WRITES; index++) {
        const metadata = { name: `w${index}` };
        let old = await write("POST", "", { ...picked[index], metadata });
        const check = (answer, object, before) => {
          const wanted = holds(plain.validate(object, { subresource }).object, before);
          expect(answer !== undefined, JSON.stringify({ entry, crd, before, object })).toBe(wanted);
          verdicts.add(wanted);
        };
        if (!subresource) check(old, picked[index], undefined);
        if (!subresource && !isAboutUpdates) continue;
        for (const object of [picked[index], picked[WRITES + index]]) {
          const answer = await write("PUT", `/${metadata.name}${subresource ? "/status" : ""}`, {
            ...object,
            metadata: old.metadata,
          });
          check(answer, object, old);
          old = answer ?? old;
        }
      }
    }
    expect(verdicts).toEqual(new Set([true, false]));
  });

  it.concurrent.each(Object.keys(DETOURS))("the history through %s gets around its rule", async (name) => {
    const subject = generated(...DETOURS[name]);
    const { steps, result } = historyIn(prove(subject).diagnostics[0]);
    const group = `g${groups++}.example.com`;
    await server.install(inGroup(subject.crds[0], group));
    const urlOf = ({ apiVersion }) => `/apis/${apiVersion.replace("example.com", group)}/widgets`;
    let metadata = result.metadata;
    for (const { verb, object } of steps) {
      const sent = { ...object, apiVersion: object.apiVersion.replace("example.com", group), metadata };
      const [method, path] = verb === "create" ? ["POST", ""] : ["PUT", `/${metadata.name}`];
      const { status, body } = await server.send(method, urlOf(object) + path, sent);
      expect(status, body.message).toBeLessThan(300);
      metadata = body.metadata;
    }
    expect((await server.send("GET", `${urlOf(result)}/${metadata.name}`)).body.spec).toEqual(result.spec);
  });

  it.concurrent.each(Object.keys(EARLIER))("an object from before %s is not frozen", async (name) => {
    const [schema, config, specs] = EARLIER[name];
    const group = `g${groups++}.example.com`;
    const url = `/apis/${group}/v1/widgets`;
    const widget = (metadata, spec) => ({ apiVersion: `${group}/v1`, kind: "Widget", metadata, spec });
    await server.install(inGroup(crdWith(OPEN), group));
    const names = specs.slice(0, -1).map((_, index) => `w${index}`);
    for (const [index, name] of names.entries()) await server.send("POST", url, widget({ name }, specs[index]));
    const [crd] = generated(crdWith(object({ spec: schema, other: INT })), config).crds;
    const merge = (path, body) => server.send("PATCH", path, body, "application/merge-patch+json");
    expect((await merge(`${CRDS}/widgets.${group}`, { spec: { versions: crd.spec.versions } })).status).toBe(200);
    const probe = { ...widget({ name: "probe" }), other: "text" };
    await eventually(
      "the rule is in force",
      async () => (await server.send("POST", `${url}?dryRun=All`, probe)).status === 422,
    );
    for (const name of names) {
      const labelled = await merge(`${url}/${name}`, { metadata: { labels: { a: "b" } } });
      expect(labelled.status, labelled.body.message).toBe(200);
      const repaired = await server.send("PUT", `${url}/${name}`, widget(labelled.body.metadata, specs.at(-1)));
      expect(repaired.status, repaired.body.message).toBe(200);
    }
  });

  it.concurrent.each(Object.keys(LABEL_SPECS))("enforceValues does what it means on %s values", async (bound) => {
    const crd = crdWith({ type: "object", properties: { spec: LABEL_SPECS[bound] } });
    const write = await installed(generated(crd, labelConfig).crds[0]);
    for (const { spec, want } of labelCases) {
      const answer = await write("POST", "?dryRun=All", { kind: "Widget", metadata: { name: "w" }, spec });
      expect(answer !== undefined, JSON.stringify(spec)).toBe(want);
    }
  });
});
