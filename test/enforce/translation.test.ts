import { describe, expect, test } from "vitest";
import { PROBES } from "./probes.ts";
import { inMemory, ownRules, runTrial } from "./trial.ts";

describe.each(["1.30", "1.34"])("on %s, a policy refuses what the CRD does, in its words:", (version) => {
  test.each(Object.keys(PROBES))("%s", async (name) => {
    const crd = PROBES[name];
    expect(ownRules(crd, version).failures).toEqual([]);
    const tally = await runTrial(
      inMemory(version),
      { crd, enforce: (one) => ownRules(one, version) },
      { requests: 300 },
    );
    expect(JSON.stringify(tally.differences[0])).toBeUndefined();
    expect(tally.refused).toBeGreaterThan(5);
  });
});
