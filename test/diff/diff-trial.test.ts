import { expect, test } from "vitest";
import { createCluster } from "../../generator/cluster/index.ts";
import { tryUpgrades } from "./trial.ts";

function inMemory() {
  const { send } = createCluster();
  return {
    send,
    install: (object) => send({ verb: "create", object }),
    upgrade: (object) => send({ verb: "replace", object }),
  };
}

test("in random upgrades on the cluster, every history holds and nothing compatible breaks", async () => {
  const { counts, wrong } = await tryUpgrades(inMemory, { first: 1, seeds: 40, histories: 6 });
  expect(wrong).toEqual([]);
  expect(Math.min(counts.breaking, counts.compatible, counts["histories replayed"])).toBeGreaterThan(8);
  expect(counts["requests after a compatible upgrade"]).toBeGreaterThan(200);
});
