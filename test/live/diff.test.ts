import { afterAll, beforeAll, expect, test } from "vitest";
import { tryUpgrades } from "../diff/trial.ts";
import { ApiServer } from "../support/api-server.ts";
import { upgradeTarget } from "./upgrade-target.ts";

const COUNT = Number(process.env.DIFF_CHANGES ?? 30);
const FIRST_SEED = Number(process.env.SEED ?? 1);
/** The server holds back each create for two seconds while a CRD is new, so several cases run at once. */
const AT_ONCE = 10;

let server: ApiServer;
beforeAll(async () => {
  server = await ApiServer.start();
});
afterAll(() => server?.stop());

test(`in ${COUNT} random upgrades, every history holds and nothing compatible breaks`, {
  timeout: 3_600_000,
}, async () => {
  const trial = { first: FIRST_SEED, seeds: COUNT, histories: 8, atOnce: AT_ONCE };
  const { counts, wrong } = await tryUpgrades(() => upgradeTarget(server), trial);
  console.log(counts);
  expect(wrong).toEqual([]);
  expect(counts["histories replayed"]).toBeGreaterThan(COUNT / 5);
  expect(counts["requests after a compatible upgrade"]).toBeGreaterThan(COUNT * 5);
});
