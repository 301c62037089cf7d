import { afterAll, beforeAll } from "vitest";
import { BINDING_TYPE, POLICY_TYPE } from "../../generator/cluster/policies/spec.ts";
import { ApiServer, eventually } from "../support/api-server.ts";
import { sendRequest } from "./send-history.ts";

const PLURALS = {
  [POLICY_TYPE.kind]: "validatingadmissionpolicies",
  [BINDING_TYPE.kind]: "validatingadmissionpolicybindings",
};

/** A real server for the tests of a suite, as `runTrial` takes it. */
export function trialServer(version: string) {
  let server: ApiServer;
  beforeAll(async () => {
    server = await ApiServer.start(version);
  });
  afterAll(() => server?.stop());
  async function send(request) {
    const { apiVersion, kind, metadata } = request.object;
    if (!PLURALS[kind]) return sendRequest(server, request);
    const path = `/apis/${apiVersion}/${PLURALS[kind]}`;
    const { status, body } = await (request.verb === "create"
      ? server.send("POST", path, request.object)
      : server.send("DELETE", `${path}/${metadata.name}`));
    return { code: status, message: body.message };
  }
  return { version, send, until: eventually };
}
