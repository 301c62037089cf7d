import fc from "fast-check";
import { expect, it } from "vitest";
import { checkCrd } from "../../../generator/admission/index.ts";
import { createValidator } from "../../../generator/cluster/judge.ts";
import { rulesOf } from "../../../generator/config/written-rules.ts";
import { recogniseRules } from "../../../generator/inject/named/recognise.ts";
import { emptyCoverage } from "../../../generator/prove/coverage.ts";
import { runMutants } from "../../../generator/prove/mutants.ts";
import { prove } from "../../../generator/prove/proof.ts";
import { RULES, scenarios } from "./scenarios.ts";
import { generated, generatedIfPossible } from "./support.ts";

const RUNS = Number(process.env.NAMED_RULE_RUNS ?? 15);
const RECOGNISED = /^(?!requiredKeys|confinedTo|refersTo|orderedBelow)/;

it.each(Object.keys(RULES))("%s does what it means, on every small object and update", (rule) => {
  const verdicts = new Set();
  for (const scenario of fc.sample(scenarios(rule), {
    seed: Number(process.env.NAMED_RULE_SEED ?? 7),
    numRuns: RUNS,
  })) {
    const { crd, entry, subresource, objects, isAboutUpdates, holds } = scenario;
    const about = JSON.stringify({ entry, schema: crd.spec.versions[0].schema });
    const subject = generatedIfPossible(scenario);
    if (!subject) continue;
    for (const kubernetes of ["1.30", "1.34"])
      expect(checkCrd(subject.crds[0], { kubernetes }).causes, about).toEqual([]);

    const [plain, ruled] = [crd, subject.crds[0]].map((one) => createValidator([one]));
    const stored = objects.map((object) => plain.validate(object, { subresource }).object);
    for (const old of isAboutUpdates ? stored : [undefined]) {
      for (const [index, object] of objects.entries()) {
        const { causes } = ruled.validate(object, { old, subresource });
        const wanted = holds(stored[index], old);
        verdicts.add(wanted);
        const isClean = causes.every(({ message }) => !/evaluating rule|overload/.test(message));
        if (wanted !== (causes.length === 0) || !isClean) expect.fail(JSON.stringify({ about, old, object, causes }));
      }
    }

    const proof = prove(subject);
    expect(proof.diagnostics, about).toEqual([]);
    const [version] = crd.spec.versions;
    const twice = { ...crd, spec: { ...crd.spec, versions: [{ ...version, name: "v0", storage: false }, version] } };
    expect(prove(generatedIfPossible({ crd: twice, entry })).diagnostics, about).toEqual([]);
    const mutants = runMutants(subject, proof, emptyCoverage(subject.located));
    if (subject.diagnostics.length > 0) continue;
    expect(mutants.diagnostics, about).toEqual([]);
    if (!RECOGNISED.test(rule)) continue;
    const entries = recogniseRules(rulesOf(subject.located[0])).map(({ entry }) => entry);
    expect(generated(crd, { rules: entries }).crds, about).toEqual(subject.crds);
    expect(
      entries.filter((one) => one.rule),
      about,
    ).toEqual([]);
  }
  expect(verdicts).toEqual(new Set([true, false]));
});
