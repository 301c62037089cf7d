import { describe, test } from "vitest";
import { PROBES } from "../enforce/probes.ts";
import { withNamedRule, withOwnRules } from "../enforce/subjects.ts";
import { RULES } from "../inject/named/scenarios.ts";
import { SEED, trialsOn } from "./enforce-support.ts";

describe.each(["1.30", "1.34"])("on a %s server, a policy refuses what the CRD does:", (version) => {
  const agree = trialsOn(version);

  test.concurrent.each(Object.keys(PROBES))("%s", (name) => agree("probes", withOwnRules(PROBES[name], version), 100));

  test.concurrent.each(Object.keys(RULES))("%s", async (rule) => {
    for (const subject of withNamedRule(rule, version, SEED, 3)) await agree("named rules", subject, 40);
  });
});
