import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createValidator } from "../../generator/cluster/judge.ts";
import { RULES, scenarios } from "../inject/named/scenarios.ts";
import {
  crdWith,
  generated,
  generatedIfPossible,
  LABEL_SPECS,
  labelCases,
  labelConfig,
} from "../inject/named/support.ts";
import { ApiServer } from "../support/api-server.ts";

const SCENARIOS = Number(process.env.NAMED_RULE_RUNS ?? 5);
const WRITES = 12;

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
    await server.install({ ...crd, metadata: { name: `widgets.${group}` }, spec: { ...crd.spec, group } });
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

  it.concurrent.each(Object.keys(LABEL_SPECS))("enforceValues does what it means on %s values", async (bound) => {
    const crd = crdWith({ type: "object", properties: { spec: LABEL_SPECS[bound] } });
    const write = await installed(generated(crd, labelConfig).crds[0]);
    for (const { spec, want } of labelCases) {
      const answer = await write("POST", "?dryRun=All", { kind: "Widget", metadata: { name: "w" }, spec });
      expect(answer !== undefined, JSON.stringify(spec)).toBe(want);
    }
  });
});
