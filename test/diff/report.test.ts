import { describe, expect, test } from "vitest";
import { summaryOf } from "../../generator/report/changes.ts";
import { historyText } from "../../generator/report/changes-history.ts";
import { changesMarkdown } from "../../generator/report/changes-markdown.ts";
import { changesText } from "../../generator/report/changes-text.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { changesBetween, integer, object, rules, string, widget } from "./support.ts";

function reviewOf(old, next) {
  const found = changesBetween([widget(old)], [widget(next)]);
  return { changes: found.map((change) => ({ ...change, location: {} })), diagnostics: [] };
}

describe("a removed check", () => {
  const [old, next] = [object({ a: string({ maxLength: 9 }) }), object({ a: string(), b: string() })];
  const run = (...flags) =>
    crdsmith(["diff", "old", "new", ...flags], {
      cwd: tempProject({ old: printYaml(widget(old)), new: printYaml(widget(next)) }),
    });

  test("has its own section, unfolded, and counts as compatible", () => {
    const review = reviewOf(old, next);
    expect(changesText(review)).toMatch(/spec.b.*\n\nRemoved checks\n +loosened .*spec.a: maxLength 9 was removed/);
    expect(changesMarkdown(review)).toMatch(/#### Removed checks\n[^<]*maxLength 9 was removed[^<]*<details>/);
    expect(summaryOf(review)).toBe("2 changes: 2 compatible (1 removes a check)");
  });

  test.each([
    [["--format", "github"], 0, /^::warning .*title=loosened-change/],
    [["--format", "junit", "--fail-on", "loosened"], 1, /<failure type="loosened-change"/],
    [["--format", "json"], 0, /"diagnostics": \[\].*"loosened": \[\n/s],
    [["--format", "json", "--fail-on", "loosened"], 1, /"code": "loosened-change"/],
  ])("%j", (flags, status, want) => {
    expect(run(...flags)).toMatchObject({ status, stdout: expect.stringMatching(want) });
  });
});

test("each change to an embedded type is shown once, with all its places", () => {
  const names = [..."abcdefghij"];
  const embedding = (fields) =>
    object(Object.fromEntries(names.map((name) => [name, object({ ref: object(fields) })])));
  const review = reviewOf(
    embedding({ x: string(), y: string(), z: string() }),
    embedding({ z: string({ maxLength: 3 }) }),
  );
  for (const page of [changesText(review), changesMarkdown(review)]) {
    expect(page.match(/ref\.\w, in \d+ places: [\w ]+\w/g).sort()).toEqual([
      "ref.x, in 10 places: field was removed",
      "ref.y, in 10 places: field was removed",
      "ref.z, in 10 places: maxLength 3 was added",
    ]);
    expect(names.filter((name) => !page.includes(`spec.${name}.ref.z`))).toEqual([]);
  }
});

test("a break that blocks deletion says so, and at which of its places", () => {
  const review = reviewOf(object({ a: integer() }), object({ a: integer() }, rules("self.a > 0")));
  const [change] = review.changes;
  const mixed = { ...review, changes: [{ ...change, path: "status", blocksDeletion: undefined }, change] };
  expect(summaryOf(mixed)).toBe("2 changes: 2 breaking (1 blocks deletion)");
  expect(changesText(mixed)).toMatch(/status\n +in v1 spec \(blocks deletion\)\n.*lose a finalizer/s);
  expect(changesMarkdown(mixed)).toMatch(/`status`<br>`spec` \(blocks deletion\) \|.*lose a finalizer/);
});

describe("a history", () => {
  const target = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" } };
  const stored = { ...target, spec: { n: 1 } };

  test("tells each step, its writer and its version, and repeats no object", () => {
    const history = [
      { verb: "apply", object: stored, force: true },
      "upgrade",
      { verb: "patch", object: { ...target, spec: { replicas: 2 } }, subresource: "scale", manager: "other" },
      { verb: "replace", object: stored },
      { verb: "get", object: { ...target, apiVersion: "example.com/v2" } },
    ];
    expect(historyText(history)).toBe(`# 1. Apply the object server-side in v1 as "client", forcing conflicts
apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
spec:
  "n": 1
# 2. Upgrade the CRD
---
# 3. Patch its scale in v1 as "other"
spec:
  replicas: 2
# 4. Replace it in v1 as "client", with what step 1 sent
# 5. Read it in v2`);
  });

  test("keeps its last step when an object is cut short", () => {
    const spec = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f${index}`, 1]));
    const history = [{ verb: "create", object: { ...target, spec } }, "upgrade", { verb: "replace", object: stored }];
    expect(historyText(history)).toMatch(/# Cut short.*# 3\. Replace it.*"n": 1$/s);
  });
});
