import { expect, test } from "vitest";
import { lintCrds } from "../../generator/commands/lint/crds.ts";
import { crdOf, integer, list, map, object, rules, string, versionOf, widget } from "../diff/support.ts";
import { following, PAIRWISE, series } from "./support.ts";

const lint = (...crds) => lintCrds(crds).diagnostics;
const limited = (value, rule) =>
  widget(object({ caps: map(value, { maxProperties: 4 }) }, { required: ["caps"], ...rules(rule) }));

test("a map's value that is read with a dot is cured by an index", () => {
  const found = lint(limited(string({ maxLength: 9 }), "!has(self.caps.disk) || isQuantity(self.caps.disk)"));
  expect(found.map(({ code }) => code)).toContain("rule-cost");
  for (const { hint } of found) expect(hint).toMatch(/^write self.caps\["disk"\] for self.caps.disk: [^\n]*$/);
  expect(lint(limited(string({ maxLength: 9 }), '!has(self.caps.disk) || isQuantity(self.caps["disk"])'))).toEqual([]);
});

test("with the bounds that it then still needs", () => {
  const rule = (read) => `${read}.all(x, ${read}.exists_one(y, x == y))`;
  const { hint } = lint(limited(list(integer()), rule("self.caps.ids"))).find(({ code }) => code === "rule-cost");
  expect(hint).toMatch(/^write self.caps\["ids"\] .*\nThen the cost comes from the unbounded list spec.caps/);
  expect(lint(following(limited(list(integer()), rule('self.caps["ids"]')), hint))).toEqual([]);
});

test.each([
  [object({ ids: list(integer(), rules(PAIRWISE)) }), /\+kubebuilder:validation:MaxItems=\d+ on spec.ids\n/],
  [object({ ids: list(integer(), rules(PAIRWISE)) }), /\+listType=set on spec.ids$/],
  [
    list(string(rules("self.matches('^[a-z]+$')")), { maxItems: 999 }),
    /\+kubebuilder:validation:items:MaxLength=\d+ on spec\n.*\+kubebuilder:validation:items:Pattern="\^\[a-z\]\+\$"/s,
  ],
  [map(string(rules("self.matches('^[a-z]+$')")), { maxProperties: 999 }), /MaxLength=\d+ on a named type for spec/],
  [list(string(), { maxLength: 3 }), /validation:items:MaxLength=3 on spec, or .*validation:MaxItems=3 on spec$/],
  [list(string(), { enum: ["a", "b"] }), /\+kubebuilder:validation:items:Enum="a";"b" on spec$/],
  [object({ log: object({ level: string({ default: "info" }) }) }), /\+kubebuilder:default=\{\} on spec.log$/],
])("controller-gen's CRD gets the marker, and no other: %#", (spec, marker) => {
  const crd = widget(spec);
  const hints = () => lint(crd).map(({ hint }) => hint);
  expect(hints().join()).not.toContain("In Go");
  crd.metadata.annotations = { "controller-gen.kubebuilder.io/version": "v0.19.0" };
  expect(hints()).toContainEqual(expect.stringMatching(marker));
});

test("CRDs that are too large for kubectl share one warning", () => {
  const crds = [10, 300_000, 300_000, 300_000].map((size, index) => {
    const crd = widget(string({ description: "a".repeat(size) }));
    crd.metadata.name = `k${index}s.example.com`;
    crd.spec.names = { kind: `K${index}`, plural: `k${index}s` };
    return crd;
  });
  expect(lint(...crds)).toMatchObject([
    {
      code: "too-large-for-apply",
      object: { name: "k1s.example.com" },
      message: expect.stringMatching(/; so are k2s.example.com, k3s.example.com$/),
    },
  ]);
});

test.each([
  [3, 3],
  [5, 1],
])("%i rules that a version lacks make %i warnings", (count, want) => {
  const fields = (more) => object(Object.fromEntries(series(count, (index) => [`f${index}`, integer(more)])));
  const found = lint(
    crdOf([versionOf(fields(rules("self > 0"))), versionOf(fields({}), { name: "v2", storage: false })]),
  );
  expect(found).toHaveLength(want);
  expect(
    found
      .map(({ message }) => message)
      .join()
      .match(/\bf\d/g),
  ).toHaveLength(count);
});
