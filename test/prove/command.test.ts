import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { crdsmith, readTree } from "../support/cli.ts";
import { projectOf, widget, withCode } from "./support.ts";

const tooBig = { name: "big", object: widget({ size: 11 }), rejected: [{ field: "spec.size", message: "too big" }] };
const update = { name: "same", object: widget({ size: 1, color: "red" }), old: widget({ color: "red" }) };

/** Of its two rules, one is seen to pass and to fail, the other only to pass. */
function halfCovered(...more) {
  const files = { "fixtures/a.yaml": { tests: [tooBig, update, ...more] } };
  return dirname(projectOf({ config: { output: { crds: "out" } }, files }));
}

describe("crdsmith test", () => {
  it("reports coverage with the line of each rule that lacks it, and writes nothing", () => {
    const cwd = halfCovered();
    const before = readTree(cwd);
    const { status, json } = crdsmith(["test", "--min-coverage", "50", "--format", "json"], { cwd });
    expect([status, json.coverage]).toEqual([0, { rules: 2, passed: 2, failed: 1 }]);
    const [{ file, line, message }, ...others] = json.diagnostics;
    expect(message).toBe("no fixture makes the rule 'color is fixed' fail at Widget v1 spec.color");
    expect(before[file].split("\n")[line - 1]).toContain("self == oldSelf");
    expect([others, readTree(cwd)]).toEqual([[], before]);
  });

  it("gates on the share of rules with both outcomes, and writes LCOV all the same", () => {
    const cwd = halfCovered();
    const { status, stdout } = crdsmith(["test", "--min-coverage", "50.1", "--lcov", "reports/rules.info"], { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain("rule coverage is 50%, below the minimum of 50.1%");
    const lines = readFileSync(join(cwd, "crds.yaml"), "utf8").split("\n");
    const [size, color] = ["self <= 10", "self == oldSelf"].map(
      (rule) => lines.findIndex((line) => line.includes(rule)) + 1,
    );
    expect(readFileSync(join(cwd, "reports/rules.info"), "utf8").split("\n").join(" ")).toBe(
      `TN: SF:crds.yaml BRDA:${size},0,0,1 BRDA:${size},0,1,1 BRDA:${color},0,0,1 BRDA:${color},0,1,0 BRF:4 BRH:3 ` +
        `DA:${size},2 DA:${color},1 LF:2 LH:2 end_of_record `,
    );
  });

  it("exits 1 for a failing fixture, and 2 for a malformed one or a wrong threshold", () => {
    const failing = crdsmith(["test", "--format", "json"], { cwd: halfCovered({ name: "x", object: tooBig.object }) });
    expect([failing.status, withCode(failing.json.diagnostics, "rule-failed").length]).toEqual([1, 1]);
    expect(crdsmith(["test"], { cwd: halfCovered({ name: "x" }) }).status).toBe(2);
    expect(crdsmith(["test", "--min-coverage", "101"], { cwd: halfCovered() }).status).toBe(2);
  });

  it("finds the sample project fully covered, with no surviving mutant", () => {
    const { status, json } = crdsmith(["test", "--min-coverage", "100", "--format", "json"]);
    expect([status, json.diagnostics]).toEqual([0, []]);
    expect(json.coverage.failed).toBe(json.coverage.rules);
    expect(json.keys).toMatchObject({ tested: 0, poolsFitClaims: true });
  });
});
