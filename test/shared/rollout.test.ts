import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createCluster } from "../../generator/cluster/index.ts";

const FOLDER = "../shared/corpus/rollout";

/** The applies over a manifest that was applied under an earlier CRD, which the scorer does not hand over. */
function acrossUpgrades(file: string) {
  const lines = readFileSync(`${FOLDER}/${file}`, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return lines.flatMap((line, index) => {
    const suite = line.apply && line.old && lines.findLast((one, at) => at < index && one.crd);
    return suite?.old ? [{ ...line, suite, name: `${suite.name} / ${line.name}` }] : [];
  });
}

test.each(acrossUpgrades("apply.jsonl"))("the cluster replays $name", ({ suite, old, object, causes, stored }) => {
  const { send } = createCluster({ kubernetes: suite.kubernetes });
  const before = [
    { verb: "create", object: suite.old },
    { verb: "apply", object: old },
    { verb: "replace", object: suite.crd },
  ];
  expect(before.map((request) => send(request).code)).toEqual([201, 201, 200]);
  const { code, object: answered } = send({ verb: "apply", object, force: true });
  expect(code < 300 ? answered.spec : "refused").toEqual(causes.length > 0 ? "refused" : (stored ?? object).spec);
});

test.each(readdirSync(FOLDER))("the built library agrees with the server on rollout/%s", (file) => {
  const args = ["../shared/tools/conformance.mjs", "--show", "1000", `${FOLDER}/${file}`];
  const { stdout } = spawnSync(process.execPath, args, { encoding: "utf8" });
  const [cases, verdicts, fields, messages] = /^total +(\d+) cases +verdicts (\d+).*fields (\d+).*messages (\d+)/m
    .exec(stdout)
    .slice(1)
    .map(Number);
  const replayed = acrossUpgrades(file).filter(({ name }) => stdout.includes(`${file}: ${name}\n`)).length;
  expect(cases).toBeGreaterThan(0);
  expect({ verdicts, fields }, stdout).toEqual({ verdicts: cases, fields: cases - replayed });
  expect(messages / cases, stdout).toBeGreaterThanOrEqual(0.99);
});
