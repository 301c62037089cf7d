import { expect, test } from "vitest";
import { escapeProperty, unescapeProperty } from "../../generator/crd/cel-names.ts";

test.each([
  { given: "plain_name", want: "plain_name" },
  { given: "a.b/c-d", want: "a__dot__b__slash__c__dash__d" },
  { given: "a__b", want: "a__underscores__b" },
  { given: "namespace", want: "__namespace__" },
  { given: "__proto__", want: "__underscores__proto__underscores__" },
])("$given is written $want", ({ given, want }) => {
  expect(escapeProperty(given)).toBe(want);
  expect(unescapeProperty(want)).toBe(given);
});

test.each(["", "1a", "a b", "é"])("no rule can reach %j", (given) => {
  expect(escapeProperty(given)).toBeUndefined();
});

test.each(["a__what__b", "a__if__"])("%s names no property", (given) => {
  expect(unescapeProperty(given)).toBeUndefined();
});
