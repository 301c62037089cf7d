import fc from "fast-check";
import { RE2JS } from "re2js";
import { describe, expect, it } from "vitest";
import { keysAccepted, Language, patternLanguage, stringsAccepted } from "../../generator/analysis/automata/index.ts";
import { parse } from "../../generator/cel/parse.ts";

const expr = (source) => parse(source).expr;
const words = (characters, maxLength) => fc.string({ unit: fc.constantFrom(...characters), maxLength });

describe("Language", () => {
  it.each([
    { given: () => Language.all(), want: "" },
    { given: () => Language.of(), want: undefined },
    { given: () => Language.of("bb", "c", "a"), want: "a" },
    { given: () => Language.of("").complement(), want: "a" },
    { given: () => Language.of("\n", "long"), want: "long" },
    { given: () => Language.of("😀"), want: "😀" },
    { given: () => Language.sized(3).intersect(patternLanguage("^\\d+$")), want: "000" },
    { given: () => Language.sized(2, 1), want: undefined },
    { given: () => Language.of("a", "b").differenceFrom(Language.of("a")), want: "b" },
    { given: () => Language.of("xay", "xbz").between("x", "z"), want: "b" },
    { given: () => Language.of("a").followedBy(Language.of()), want: undefined },
  ])("gives the example $want", ({ given, want }) => {
    expect(given().example()).toBe(want);
    expect(given().isEmpty()).toBe(want === undefined);
  });

  it("claims nothing of a language that is too large", () => {
    const unknown = Language.sized(0, 1e9).complement().intersect(Language.all());
    expect([unknown.isKnown, unknown.isEmpty(), unknown.example()]).toEqual([false, false, undefined]);
  });
});

describe("patternLanguage", () => {
  it.each(["(", "a(?=b)", "\\bx", "\\pL", "(?m)^a", "(?i)é", "^[ab]*a[ab]{20}$"])("gives up on %s", (pattern) =>
    expect(patternLanguage(pattern)).toBeUndefined(),
  );

  it("translates the pattern of a label key", () => {
    const language = patternLanguage(
      "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(\\/))?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$",
    );
    expect(["a.b/C_d", "a", "a/", "A/b", "a\n"].map((key) => language.has(key))).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  it("agrees with RE2 on random patterns", () => {
    const pieces =
      String.raw`a b k K 1 - / . ^ $ \A \z | | ( ) ) (?: (?i) (?s) (?i: (?-i) (?P<n> * + ? *? {2} {1,2} {0,} {0} { } ]
      [ab] [^a] []a] [a-] [^\W] [\d-a] [[:upper:]] [[:^alpha:]] [A-a] \d \D \s \w \W \n \. \x61 \x{1F600} 😀`.split(
        /\s+/,
      );
    const texts = ["", ...fc.sample(words([..."aabbkKA1-/. \n]{\u212a😀"], 4), { seed: 2, numRuns: 120 })];
    let compared = 0;
    const patterns = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(""));
    for (const pattern of fc.sample(patterns, { seed: 1, numRuns: 2500 })) {
      const language = patternLanguage(pattern);
      if (!language) continue;
      compared++;
      const re2 = RE2JS.compile(pattern);
      const wrong = texts.find((text) => language.has(text) !== re2.matcher(text).find());
      expect({ pattern, wrong }).toEqual({ pattern, wrong: undefined });
    }
    expect(compared).toBeGreaterThan(1000);
  });
});

describe("stringsAccepted", () => {
  const prefix = (text) => /^[^/]*/.exec(text)[0];
  const size = (text) => [...text].length;
  const texts = fc.sample(words([..."aab./😀"], 5), { seed: 3, numRuns: 1500 });

  it.each([
    { given: 'self in ["a", "a/b"]', want: (s) => s === "a" || s === "a/b" },
    { given: "self in []", want: () => false },
    { given: '"a" != self', want: (s) => s !== "a" },
    { given: 'self.startsWith("a") && !self.endsWith("ab")', want: (s) => s.startsWith("a") && !s.endsWith("ab") },
    { given: 'self.contains("a.") || self == ""', want: (s) => s.includes("a.") || s === "" },
    { given: 'self.matches("^a+b?$") || matches(self, "/.")', want: (s) => /^a+b?$|\/./u.test(s) },
    { given: "size(self) <= 2 && 0 < self.size()", want: (s) => size(s) <= 2 && size(s) > 0 },
    { given: "size(self) != 1 && size(self) < 4 && size(self) > -1", want: (s) => size(s) !== 1 && size(s) < 4 },
    { given: "size(self) < 0 || 3 == size(self)", want: (s) => size(s) === 3 },
    { given: '!self.find("^([^/]+)").endsWith("a.b")', want: (s) => !prefix(s).endsWith("a.b") },
    { given: '("." + self.find("^([^/]+)")).endsWith(".a")', want: (s) => `.${prefix(s)}`.endsWith(".a") },
    { given: 'self.find("^([^/]+)") == ""', want: (s) => prefix(s) === "" },
    { given: 'self.find("^([^/]+)").contains("/")', want: () => false },
    { given: 'self.split("/")[0].size() >= 2', want: (s) => size(prefix(s)) >= 2 },
    { given: '(self + "/").contains("a/")', want: (s) => `${s}/`.includes("a/") },
    { given: 'self.contains("/") ? self.endsWith("a") : true', want: (s) => !s.includes("/") || s.endsWith("a") },
    { given: '["a/", "b"].exists(p, self.startsWith(p))', want: (s) => s.startsWith("a/") || s.startsWith("b") },
    { given: '["a", "b"].all(p, p != self)', want: (s) => s !== "a" && s !== "b" },
  ])("decides $given", ({ given, want }) => {
    const language = stringsAccepted(expr(given));
    expect(texts.filter((text) => language.has(text) !== want(text))).toEqual([]);
  });

  it.each([
    "self == oldSelf",
    'self < "a"',
    "int(self) > 0",
    'self.lowerAscii() == "a"',
    'self.find("[^/]+") == "a"',
    'self.matches("(")',
    'self + self == "aa"',
    '["a"].all(self, self == "a")',
    "size(self) < 100000000",
    "size(self) + 1",
  ])("gives up on %s", (given) => expect(stringsAccepted(expr(given))).toBeUndefined());
});

describe("keysAccepted", () => {
  it.each([
    { given: 'self.all(x, x != "a")', want: ["b", "c"] },
    { given: 'self.all(k, v, k in ["a", "b"]) && !("a" in self)', want: ["b"] },
    { given: '!(self.exists(x, x == "a") || "c" in self)', want: ["b"] },
    { given: "true", want: ["a", "b", "c"] },
    { given: 'self.exists(x, x != "a")', want: undefined },
    { given: 'self.all(x, x == "a") || self.all(x, x == "b")', want: undefined },
    { given: 'self.all(k, v, v != "a")', want: undefined },
    { given: 'self.all(x, self[x] != "a")', want: undefined },
    { given: '"a" in self', want: undefined },
  ])("reads $given", ({ given, want }) => {
    const language = keysAccepted(expr(given));
    expect(language && ["a", "b", "c"].filter((key) => language.has(key))).toEqual(want);
  });
});
