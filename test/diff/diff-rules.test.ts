import { describe, expect, test } from "vitest";
import { lintCrd } from "../../generator/lint/index.ts";
import { changesBetween, expectEvidenceToHold, integer, list, map, object, rules, string, widget } from "./support.ts";

function changesOf(before, after) {
  const [old, next] = [before, after].map((x) => widget(object({ x })));
  const changes = changesBetween([old], [next]);
  expectEvidenceToHold(changes, old, next);
  return changes;
}

const withRules = (node, given) => ({ ...node, ...rules(...[given].flat()) });
const effectsOf = (node, before, after) =>
  changesOf(withRules(node, before), withRules(node, after)).map(({ effect }) => effect);

const RECORD = object(
  {
    type: string({ enum: ["A", "B"] }),
    a: string(),
    b: string(),
    low: integer(),
    high: integer(),
    tags: list(string()),
  },
  { required: ["type"] },
);
const RECORDS = list(RECORD, { maxItems: 8 });

describe("a rule, one way and back", () => {
  const cases = {
    "bound lowered": [integer(), "self <= 50", "self <= 49", "breaking", "compatible"],
    "bound rewritten": [integer(), "self < 50", "49 >= self", "compatible", "compatible"],
    "bound that the schema has": [integer({ maximum: 9 }), [], "self < 10", "compatible", "compatible"],
    "size lowered": [list(string()), "size(self) <= 4", "self.size() <= 3", "breaking", "compatible"],
    "key denied": [string(), [], "self != 'agentpool'", "breaking", "compatible"],
    "map key denied": [map(string()), [], "self.all(k, k != 'agentpool')", "breaking", "compatible"],
    "map values checked": [map(string()), [], "self.all(k, !self[k].startsWith('-'))", "breaking", "compatible"],
    "regex narrowed": [
      string(),
      "self.matches('^[a-z]+[0-9]?$')",
      "self.matches('^[a-z]+[0-8]?$')",
      "breaking",
      "compatible",
    ],
    "subdomains alone": [
      string(),
      "!('.' + self.find('^([^/]+)')).endsWith('.a.io')",
      "!self.find('^([^/]+)').endsWith('a.io')",
      "breaking",
      "compatible",
    ],
    "true of the whole enum": [
      string({ enum: ["ab", "cd"] }),
      [],
      "self.lowerAscii() == self",
      "compatible",
      "compatible",
    ],
    "a term fewer": [RECORD, "has(self.a) || has(self.b)", "has(self.a)", "breaking", "compatible"],
    "fields exclude each other": [RECORD, [], "!(has(self.a) && has(self.b))", "breaking", "compatible"],
    "fields compared": [
      RECORD,
      [],
      "!has(self.low) || !has(self.high) || self.low <= self.high",
      "breaking",
      "compatible",
    ],
    "a branch narrowed": [
      RECORD,
      "self.type == 'B' ? has(self.a) || has(self.b) : true",
      "self.type == 'B' ? has(self.a) : true",
      "breaking",
      "compatible",
    ],
    "a guard dropped": [
      RECORD,
      "!has(self.tags) || self.tags.size() >= 0",
      "self.tags.size() >= 0",
      "breaking",
      "compatible",
    ],
    "optional chaining": [RECORD, [], "self.?a.orValue('') != 'no'", "breaking", "compatible"],
    "each item": [
      RECORDS,
      "self.all(x, !has(x.low) || x.low > 0)",
      "self.all(y, !has(y.low) || y.low > 5)",
      "breaking",
      "compatible",
    ],
    "unique items": [RECORDS, [], "self.all(x, self.exists_one(y, x.type == y.type))", "breaking", "compatible"],
    "at most two": [RECORDS, [], "self.filter(x, x.type == 'B').size() <= 2", "breaking", "compatible"],
    duration: [string({ format: "duration" }), [], "self <= duration('1h')", "breaking", "compatible"],
    url: [string(), "isURL(self)", "isURL(self) && url(self).getScheme() == 'https'", "breaking", "compatible"],
    "hard to tell": [integer({ minimum: 0, maximum: 1000 }), [], "self * self != 2", "unknown", "compatible"],
  };
  test.each(Object.entries(cases))("%s", (_, [node, before, after, forth, back]) => {
    expect([effectsOf(node, before, after), effectsOf(node, after, before)]).toEqual([[forth], [back]]);
  });
});

test.each([
  [string(), "self == oldSelf"],
  [integer(), "self >= oldSelf"],
  [RECORD, "self == oldSelf"],
  [RECORD, "!has(oldSelf.a) || has(self.a)"],
  [list(string({ maxLength: 9 }), { maxItems: 9 }), "oldSelf.all(x, x in self)"],
  [string(), { rule: "!oldSelf.hasValue() || self == oldSelf.value()", optionalOldSelf: true }],
])("a transition rule breaks an update: %#", (node, rule) => {
  expect(changesOf(node, withRules(node, rule))).toMatchObject([{ effect: "breaking", old: { kind: "Widget" } }]);
});

test("a transition rule is no premise for a create", () => {
  expect(effectsOf(integer(), "self > 0 && self >= oldSelf", "self > 0")).toEqual(["breaking"]);
});

describe("a rule about a new field or value", () => {
  const grown = (rule, extra = string()) => ({
    ...withRules(RECORD, rule),
    properties: { ...RECORD.properties, type: string({ enum: ["A", "B", "C"] }), c: extra },
  });
  const ruleEffect = (before, after) =>
    changesOf(before, after).find(({ message }) => message.startsWith("rule")).effect;
  test.each([
    ["!has(self.c) || has(self.a)", "compatible"],
    ["self.type == 'C' ? has(self.c) : !has(self.c)", "compatible"],
    ["has(self.c) || has(self.a)", "breaking"],
    ["self.a == 'x' && !has(self.c) || self.a != 'x'", "breaking"],
  ])("%s is %s", (rule, want) => {
    expect(ruleEffect(RECORD, grown(rule))).toBe(want);
  });

  test("sees its default", () => {
    expect(ruleEffect(RECORD, grown("!has(self.c) || has(self.a)", string({ default: "x" })))).toBe("breaking");
  });

  test("in the items of a list", () => {
    const after = withRules({ ...RECORDS, items: grown([]) }, "self.filter(x, x.type == 'C').size() <= 1");
    expect(ruleEffect(RECORDS, after)).toBe("compatible");
  });
});

describe.each([
  [
    "a string",
    string(),
    (keys) => `${keys ? `self in [${keys}] || ` : ""}!self.find("^([^/]+)").endsWith("a.io")`,
    (key) => key,
  ],
  [
    "a map's keys",
    map(string()),
    (keys) => `self.all(x, ${keys ? `x in [${keys}] || ` : ""}!x.find("^([^/]+)").endsWith("a.io"))`,
    (key) => ({ [key]: "a" }),
  ],
])("an allow-list on %s", (_, node, write, holding) => {
  const changes = (before, after) =>
    changesOf(...[before, after].map((keys) => withRules(node, { message: "m", rule: write(keys) })));

  test("names each key, and gives each removed one a witness", () => {
    expect(changes('"a.io/x", "a.io/y", "a.io/z"', '"a.io/v", "a.io/y", "a.io/w"')).toMatchObject([
      {
        effect: "breaking",
        message: `rule 'm' no longer allows "a.io/x"`,
        witness: { spec: { x: holding("a.io/x") } },
      },
      {
        effect: "breaking",
        message: `rule 'm' no longer allows "a.io/z"`,
        witness: { spec: { x: holding("a.io/z") } },
      },
      { effect: "compatible", message: `rule 'm' now allows "a.io/v", "a.io/w"` },
    ]);
  });

  test("order, spacing, quotes and duplicates are no change", () => {
    expect(changes('"a.io/x", "a.io/y"', "'a.io/y','a.io/x',\n 'a.io/y',")).toEqual([]);
  });

  test("the first key and the last", () => {
    expect(changes("", '"a.io/x"')).toMatchObject([{ effect: "compatible", message: `rule 'm' now allows "a.io/x"` }]);
    expect(changes('"a.io/x"', "")).toMatchObject([
      { effect: "breaking", message: `rule 'm' no longer allows "a.io/x"` },
    ]);
  });

  test("a key that passes anyway", () => {
    expect(changes('"a.io/x", "b.io/x"', '"a.io/x"')).toMatchObject([{ effect: "compatible" }]);
  });
});

test("a deny-list works the other way round", () => {
  const changes = changesOf(withRules(string(), "!(self in ['a', 'b'])"), withRules(string(), "!(self in ['b', 'c'])"));
  expect(changes.map(({ effect, message }) => `${effect}${message.slice(message.lastIndexOf("'") + 1)}`)).toEqual([
    'breaking now refuses "c"',
    'compatible no longer refuses "a"',
  ]);
});

test("a key added beside another edit does not hide it", () => {
  expect(effectsOf(string(), "self in ['a'] || self.size() > 3", "self in ['a', 'b'] || self.size() > 4")).toEqual([
    "breaking",
  ]);
});

test("wording refuses nothing, and the order and repeats of rules are no change", () => {
  expect(effectsOf(integer(), { rule: "self > 0", message: "a" }, { rule: "self>0", message: "b" })).toEqual([
    "compatible",
  ]);
  expect(effectsOf(integer(), ["self > 0", "self < 9", "self > 0"], ["(self < 9)", "self > 0"])).toEqual([]);
});

test("a witness obeys the rules above the node that changed", () => {
  const above = rules("self.all(x, x.type == 'A' ? has(x.tags) && x.tags.size() > 0 : has(x.b))");
  const effects = (more, item = RECORD) =>
    changesOf(list(RECORD, above), list(item, { ...above, ...more })).map(({ effect }) => effect);
  expect([effects({ maxItems: 50 }), effects({}, withRules(RECORD, "!has(self.a)"))]).toEqual([
    ["breaking"],
    ["breaking"],
  ]);
});

test("deeply nested conditions do not multiply the work", () => {
  const rule = Array.from({ length: 40 }).reduce(
    (inner, _, n) => `(${inner}) ? self != ${n} : self != ${n + 50}`,
    "self > 0",
  );
  expect(effectsOf(integer(), [], rule)).toEqual(["breaking"]);
  expect(lintCrd(widget(withRules(integer(), rule)))).toEqual([]);
});

test("a rule that does not parse is unknown, and the server refuses it", () => {
  expect(effectsOf(integer(), "self > 0", "self >")).toEqual(["breaking", "unknown"]);
});
