import { describe, expect, it } from "vitest";
import { parse } from "../../generator/cel/parse.ts";
import { printExpression } from "../../generator/cel/print.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { emptyCoverage } from "../../generator/prove/coverage.ts";
import { runMutants } from "../../generator/prove/mutants.ts";
import { mutationsOf } from "../../generator/prove/mutations.ts";
import { prove } from "../../generator/prove/proof.ts";
import { buildCrds } from "../../generator/workspace/build.ts";
import { loadProject } from "../../generator/workspace/project.ts";
import { loadSubject } from "../../generator/workspace/prove.ts";
import { projectOf, widget } from "./support.ts";

describe("mutationsOf", () => {
  it.each([
    { given: "self <= 5", want: ["self > 5", "self <= 4", "self <= 6"] },
    { given: "0u < self", want: ["0u >= self", "1u < self"] },
    { given: "self > 0.5", want: ["self <= 0.5", "self > -0.5", "self > 1.5"] },
    { given: "self.a >= self.b", want: ["self.a < self.b", "self.a > self.b"] },
    { given: 'self in ["a", "b"]', want: ['!(self in ["a", "b"])', 'self in ["b"]', 'self in ["a"]'] },
    { given: "!a || b", want: ["!a && b", "a || b"] },
    { given: "self.all(x, x != 1)", want: ["self.exists(x, x != 1)", "self.all(x, x == 1)"] },
    { given: 'self.endsWith("a")', want: ['self.startsWith("a")', 'self.contains("a")'] },
    { given: "sets.contains(a, b)", want: [] },
    { given: "has(self.a)", want: [] },
  ])("alters $given", ({ given, want }) => {
    expect(mutationsOf(parse(given).expr).map(({ build }) => printExpression(build()))).toEqual(want);
  });
});

async function mutantsOf(path, rule, tests) {
  const config = { rules: [{ kinds: ["Widget"], path, rule, message: "no" }] };
  const files = { "fixtures/a.yaml": { tests: tests.map((test) => ({ name: "it", ...test })) } };
  const project = await loadProject(nodeHost, projectOf({ config, files }));
  const build = await buildCrds(project);
  const subject = loadSubject(project, build);
  const coverage = emptyCoverage(build.crds);
  const proof = prove(subject, coverage);
  return runMutants(subject, proof, coverage);
}

describe("the mutants of a custom rule", () => {
  const accepted = (size) => ({ object: widget({ size }) });
  const refused = (size) => ({ ...accepted(size), rejected: [{ field: "spec.size", message: "no" }] });

  it.each([
    { name: "fixtures on both sides of the bound", given: [accepted(5), refused(6)], want: 0 },
    { name: "fixtures far from the bound", given: [accepted(1), refused(9)], want: 2 },
    { name: "fixtures that never reach the rule", given: [{ object: widget({}) }], want: 3 },
    { name: "a fixture that fails anyway", given: [accepted(9)], want: 3 },
  ])("$want survive $name", async ({ given, want }) => {
    expect(await mutantsOf("spec.size", "self <= 5", given)).toMatchObject({ survived: want, noticed: 3 - want });
  });

  it("are named at the rule's line in the config", async () => {
    const [{ message, file, severity }] = (await mutantsOf("spec.size", "self <= 5", [accepted(5), refused(9)]))
      .diagnostics;
    expect(message).toBe(
      "no case notices 1 mutant of the rule 'no' at Widget v1 spec.size: `self <= 5` as `self <= 6`",
    );
    expect([severity, file.endsWith("crdsmith.yaml")]).toEqual(["warning", true]);
  });

  it("are noticed on update too", async () => {
    const update = (size) => ({ ...accepted(size), old: widget({ size: 3 }) });
    const tests = [update(3), { ...update(2), rejected: refused(2).rejected }];
    expect(await mutantsOf("spec.size", "self >= oldSelf", tests)).toMatchObject({ noticed: 2, survived: 0 });
  });

  it("do not count where they provably mean the same", async () => {
    const tests = [{ object: widget({ color: "a" }) }];
    expect(await mutantsOf("spec.color", 'self in ["a", "a"]', tests)).toMatchObject({ noticed: 1, survived: 0 });
  });
});
