import { afterAll, beforeAll, expect } from "vitest";
import { BINDING_TYPE, POLICY_TYPE } from "../../generator/cluster/policies/spec.ts";
import { runTrial } from "../enforce/trial.ts";
import { ApiServer, eventually } from "../support/api-server.ts";
import { sendRequest } from "./send-history.ts";

const PLURALS = {
  [POLICY_TYPE.kind]: "validatingadmissionpolicies",
  [BINDING_TYPE.kind]: "validatingadmissionpolicybindings",
};

export const SEED = Number(process.env.POLICY_SEED ?? 1);

async function send(server: ApiServer, request) {
  const { apiVersion, kind, metadata } = request.object;
  if (!PLURALS[kind]) return sendRequest(server, request);
  const path = `/apis/${apiVersion}/${PLURALS[kind]}`;
  const { status, body } = await (request.verb === "create"
    ? server.send("POST", path, request.object)
    : server.send("DELETE", `${path}/${metadata.name}`));
  return { code: status, message: body.message };
}

/** Starts a real server for a suite. The result runs a trial there, and its sums are printed by `title` at the end. */
export function trialsOn(version: string) {
  const sums = {};
  let [server, count] = [undefined, 0];
  beforeAll(async () => {
    server = await ApiServer.start(version);
  });
  afterAll(() => {
    server?.stop();
    console.log(version, sums);
  });
  return async (title, subject, requests) => {
    const { rules, failures, spec } = subject.enforce(subject.crd);
    expect(failures).toEqual([]);
    const id = count++;
    const target = { version, send: (request) => send(server, request), until: eventually };
    const { differences, messages, ...tally } = await runTrial(target, subject, {
      id,
      seed: 1000 * SEED + id,
      requests,
    });
    const counts = { rules, validations: spec.validations.length, distinctCauses: messages.size, ...tally };
    sums[title] ??= {};
    for (const [name, value] of Object.entries(counts)) sums[title][name] = (sums[title][name] ?? 0) + value;
    expect(JSON.stringify(differences[0])).toBeUndefined();
  };
}
