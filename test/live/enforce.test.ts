import { describe, expect, test } from "vitest";
import { PROBES } from "../enforce/probes.ts";
import { ownRules, runTrial } from "../enforce/trial.ts";
import { trialServer } from "./enforce-support.ts";

describe.each(["1.30", "1.34"])("on a %s server, a policy refuses what the CRD does:", (version) => {
  const server = trialServer(version);
  test.concurrent.each(Object.keys(PROBES).map((name, id) => [name, id]))("%s", async (name, id) => {
    const tally = await runTrial(
      server,
      { crd: PROBES[name], enforce: (one) => ownRules(one, version) },
      { id, seed: 7, requests: 120 },
    );
    expect(JSON.stringify(tally.differences[0])).toBeUndefined();
  });
});
