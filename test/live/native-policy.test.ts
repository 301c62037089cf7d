import fc from "fast-check";
import { afterAll, beforeAll, test } from "vitest";
import { AWKWARD_TEXTS, NAMESPACES, scenario } from "../placement/arbitraries.ts";
import { expectNativeAsPlace } from "../placement/engines.ts";
import { expr, pod } from "../placement/support.ts";
import { ApiServer } from "../support/api-server.ts";

let server: ApiServer;
beforeAll(async () => {
  server = await ApiServer.start();
  for (const name of NAMESPACES) await server.send("POST", "/api/v1/namespaces", { metadata: { name } });
});
afterAll(() => server?.stop());

test("random native policies give the pods that place gives", async () => {
  await expectNativeAsPlace(server, "random", fc.sample(scenario(6), { seed: 6, numRuns: 25 }));
});

test("so do policies that match awkward text", async () => {
  const policies = AWKWARD_TEXTS.map((a, index) => ({
    name: `p${index}`,
    when: { annotations: { a } },
    require: expr(`k${index}`, "Exists"),
  }));
  const pods = AWKWARD_TEXTS.map((a) => pod({}, { annotations: { a } }));
  await expectNativeAsPlace(server, "text", [{ policies, pods }]);
});
