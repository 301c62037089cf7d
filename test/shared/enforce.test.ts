import { describe, test } from "vitest";
import { withLabelRules, withOwnRules } from "../enforce/subjects.ts";
import { trialsOn } from "../live/enforce-support.ts";
import { readTree } from "../support/cli.ts";
import { readSuites } from "../support/suites.ts";
import { readData } from "../support/widgets.ts";

const subjectsIn = (name) =>
  readSuites(`../shared/corpus/${name}.jsonl`).map(({ crd, cases }) => ({
    kind: crd.spec.names.kind,
    crd,
    objects: cases.flatMap(({ object }) => (typeof object?.spec === "object" && object.spec ? object : [])),
  }));
const GATEWAY = subjectsIn("gateway-api").filter(({ crd }) => JSON.stringify(crd).includes('"rule"'));
const KARPENTER = subjectsIn("karpenter").filter(({ crd }) => crd.spec.group === "karpenter.sh");
const UNLABELLED = Object.values(readTree("../shared/examples/karpenter-aws/crds")).map(readData);

describe.each(["1.30", "1.34"])("on a %s server, a policy refuses what the CRD does:", (version) => {
  const agree = trialsOn(version);

  test.concurrent.each(GATEWAY)("the rules of $kind", ({ crd, objects }) =>
    agree("Gateway API", withOwnRules(crd, version, { objects }), Math.min(500, 2 * objects.length)),
  );

  test.concurrent.each(KARPENTER)("the label rules of $kind", ({ kind, objects }) => {
    const crd = UNLABELLED.find(({ spec }) => spec.names.kind === kind);
    return agree("Karpenter's labels", withLabelRules(crd, version, objects, false), 200);
  });
});
