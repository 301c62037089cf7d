import { describe, test } from "vitest";
import { createJudge } from "../../generator/cluster/judge.ts";
import { withLabelRules, withOwnRules } from "../enforce/subjects.ts";
import { trialsOn } from "../live/enforce-support.ts";
import { readTree } from "../support/cli.ts";
import { readSuites } from "../support/suites.ts";
import { readData } from "../support/widgets.ts";

/** Requests start from the objects that reach the rules, half the time from one that breaks some. */
function seedsOf({ crd, cases }) {
  const { judge } = createJudge([crd]);
  const [good, bad] = [[], new Map()];
  for (const { object } of cases) {
    const { causes, unknownFields } = judge(object);
    if (unknownFields.length > 0 || !causes.every(({ rule }) => rule)) continue;
    if (causes.length === 0) good.push(object);
    for (const { rule } of causes) bad.set(rule, object);
  }
  const broken = [...bad.values()];
  return [...good, ...(broken.length > 0 ? good.map((_, index) => broken[index % broken.length]) : [])];
}

const subjectsIn = (name) =>
  readSuites(`../shared/corpus/${name}.jsonl`).map((suite) => ({
    kind: suite.crd.spec.names.kind,
    crd: suite.crd,
    objects: seedsOf(suite),
  }));
const GATEWAY = subjectsIn("gateway-api").filter(({ crd }) => JSON.stringify(crd).includes('"rule"'));
const KARPENTER = subjectsIn("karpenter").filter(({ crd }) => crd.spec.group === "karpenter.sh");
const UNLABELLED = Object.values(readTree("../shared/examples/karpenter-aws/crds")).map(readData);

describe.each(["1.30", "1.34"])(
  "on a %s server, a policy refuses what the CRD does:",
  { timeout: 900_000 },
  (version) => {
    const agree = trialsOn(version);

    test.concurrent.each(GATEWAY)("the rules of $kind", ({ crd, objects }) =>
      agree("Gateway API", withOwnRules(crd, version, { objects }), Math.max(60, Math.min(600, 4 * objects.length))),
    );

    test.concurrent.each(KARPENTER)("the label rules of $kind", ({ kind, objects }) => {
      const crd = UNLABELLED.find(({ spec }) => spec.names.kind === kind);
      return agree("Karpenter's labels", withLabelRules(crd, version, objects, false), 300);
    });
  },
);
