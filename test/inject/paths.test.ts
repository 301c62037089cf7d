import { describe, expect, it } from "vitest";
import { checkCrd } from "../../generator/admission/index.ts";
import { createValidator } from "../../generator/cluster/judge.ts";
import { createValueCheck } from "../../generator/config/label-values.ts";
import { rulesOf } from "../../generator/config/written-rules.ts";
import { formatPath, parsePathPattern, parseSchemaPath } from "../../generator/crd/path.ts";
import { sitesOf } from "../../generator/crd/sites.ts";
import { INT, list, MAP, TEXT } from "./named/detours.ts";
import { crdWith, crdWithSpec, generated, object } from "./named/support.ts";

const HEAD = { apiVersion: "example.com/v1", kind: "Widget" };

describe("** in a path", () => {
  const probe = object({ port: INT, labels: MAP });
  const crd = crdWithSpec(object({ port: INT, "**": INT, a: list(probe), b: { ...MAP, additionalProperties: probe } }));

  it.each([
    ["spec.**.port", ["spec.port", "spec.a[].port", "spec.b{}.port"]],
    ["**.port", ["spec.port", "spec.a[].port", "spec.b{}.port"]],
    ["**.**[].**.port", ["spec.a[].port"]],
    ["spec.**{}", ["spec.a[].labels{}", "spec.b{}", "spec.b{}.labels{}"]],
    ["spec.a.**", ["spec.a", "spec.a[]", "spec.a[].port", "spec.a[].labels", "spec.a[].labels{}"]],
    ['spec["**"]', ['spec["**"]']],
  ])("%s reaches each node once, for a patch and a rule", (path, want) => {
    const { crds, located } = generated(crd, {
      patches: [{ path, set: { title: "t" } }],
      rules: [{ path, rule: "true" }],
    });
    expect(sitesOf(crds[0]).flatMap((site) => (site.schema.title ? formatPath(site.path) : []))).toEqual(want);
    expect(rulesOf(located[0]).map((site) => formatPath(site.path))).toEqual(want);
    expect(formatPath(parsePathPattern(path))).toBe(path);
  });

  it("that reaches nothing is an error, as it is where one node is meant", () => {
    expect(() => generated(crd, { patches: [{ path: "**.prot", set: { title: "t" } }] })).toThrow("has **.prot");
    expect(() => generated(crd, { patches: [{ at: "spec.**", set: { title: "t" } }] })).toThrow("** stands only");
    expect(() => parseSchemaPath("a.**")).toThrow("** stands only");
  });

  it("names targets", () => {
    const domains = [{ name: "a.io", labels: [{ name: "n", type: "integer" }] }];
    const { injected, config } = generated(crd, {
      domains,
      targets: [{ path: "**.labels" }, { path: "spec.a[].labels" }],
    });
    expect(injected.map(({ path }) => formatPath(path))).toEqual(["spec.a[].labels", "spec.b{}.labels"]);
    const value = { spec: { b: { k: { labels: { "a.io/n": "x" } } } } };
    const check = createValueCheck(config, { group: "example.com", kind: "Widget" });
    expect(check({ value, locate: () => ({}) })).toMatchObject([{ field: "spec.b.k.labels.a.io/n" }]);
  });
});

describe("metadata.name as a path", () => {
  const causesOf = (crds, name, more = {}) =>
    createValidator(crds)
      .validate({ ...HEAD, metadata: { name }, ...more })
      .causes.filter(({ field }) => field !== "<nil>" && field !== "")
      .map(({ field }) => field);

  it.each([{}, { metadata: { type: "object" } }])(
    "takes a rule and a bound where the root has %j, and leaves no trace",
    (fields) => {
      const crd = crdWith(object({ ...fields, spec: object({}) }));
      const patches = [{ path: "metadata.name", set: { maxLength: 5 } }];
      const rules = [{ path: "metadata.name", rule: "self.startsWith('w')" }];
      for (const [config, refused] of [
        [{ patches }, "widget"],
        [{ rules }, "x"],
      ]) {
        const { crds, inPlace } = generated(crd, config);
        expect(checkCrd(crds[0], { kubernetes: "1.30" }).causes).toEqual([]);
        expect([causesOf(crds, "w"), causesOf(crds, refused)]).toEqual([[], ["metadata.name"]]);
        expect(generated(crds[0], config, inPlace[0].edits).crds).toEqual(crds);
        expect(generated(crds[0], {}, inPlace[0].edits).crds).toEqual([crd]);
      }
    },
  );

  it("has a bound that counts in the cost of a rule on the root", () => {
    const crd = crdWith(object({ spec: list(TEXT, { maxItems: 1000 }) }));
    const rules = [{ path: ".", rule: "self.spec.all(x, self.metadata.name.contains(x))" }];
    const installs = (patches) => checkCrd(generated(crd, { rules, patches }).crds[0]).causes.length === 0;
    expect([installs([]), installs([{ path: "metadata.name", set: { maxLength: 63 } }])]).toEqual([false, true]);
  });

  it("can be referred to", () => {
    const { crds } = generated(crdWithSpec(object({ id: TEXT })), {
      rules: [{ path: "spec.id", refersTo: "metadata.name" }],
    });
    expect(["w", "x"].map((id) => causesOf(crds, "w", { spec: { id } }))).toEqual([[], ["spec.id"]]);
  });
});
