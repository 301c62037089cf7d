import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, it } from "vitest";
import { patternLanguage } from "../../generator/analysis/automata/index.ts";
import { readPlainPattern } from "../../generator/cel/regex/translate.ts";
import { parseRe2 } from "../../generator/kube/re2/syntax.ts";

const PIECES = String.raw`
  a a b b K k s 0 - , : _ é 😀 . . ^ $ | | ( ( ) ) ) (?: (?i) (?i: (?-i) (?s) (?U) (?m) (?) (?-) (?= (?P<>
  [ [ [^ ] ] [ab] [^a] [a-k] [k-a] []a] [a-] [\d-a] [:alpha:] [[:upper:]] [[:^lower:]] [[:x:]] [^\W_]
  * * + + ? ? { } {2} {0} {1,} {0,2} {2,1} {02} {,2} {1001}
  \ \d \D \w \W \s \S \A \z \b \. \- \_ \] \n \e \é \x41 \x4 \x{e9} \x{110000} \0 \1 \101 \8 \Q \Qa*\E \E \pL \C`
  .trim()
  .split(/\s+/);
const CHARACTERS = [..."aaabbAKks0-_,:]{}*. \n\u212aé😀"];

const sample = (pieces, maxLength, numRuns) =>
  fc
    .sample(fc.noBias(fc.array(fc.constantFrom(...pieces), { maxLength })), { seed: 7, numRuns })
    .map((parts) => parts.join(""));
const patterns = [...new Set(sample(PIECES, 6, 12_000))];
const texts = sample(CHARACTERS, 4, 60);

function compiled(pattern) {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return undefined;
  }
}

const valid = patterns.flatMap((pattern) => {
  const re2 = compiled(pattern);
  return re2 ? { pattern, re2 } : [];
});

it("takes the patterns that re2js takes, and no others", () => {
  const taken = new Set(valid.map(({ pattern }) => pattern));
  expect(patterns.filter((pattern) => (parseRe2(pattern) !== undefined) !== taken.has(pattern))).toEqual([]);
  expect(Math.min(taken.size, patterns.length - taken.size)).toBeGreaterThan(2000);
});

it("gives a native pattern that finds what re2js finds", () => {
  const native = valid.filter(({ pattern }) => readPlainPattern(pattern));
  const wrong = native.filter(({ pattern, re2 }) => {
    const regExp = new RegExp(readPlainPattern(pattern)().source, "u");
    return texts.some((text) => {
      const matcher = re2.matcher(text);
      return regExp.exec(text)?.[0] !== (matcher.find() ? matcher.group() : undefined);
    });
  });
  expect(wrong.map(({ pattern }) => pattern)).toEqual([]);
  expect(native.length).toBeGreaterThan(1500);
});

it("gives an automaton that takes the texts in which re2js finds a match", () => {
  const known = valid.slice(0, 800).flatMap(({ pattern, re2 }) => {
    const language = patternLanguage(pattern);
    return language ? { pattern, agrees: texts.every((text) => language.has(text) === re2.test(text)) } : [];
  });
  expect(known.filter(({ agrees }) => !agrees)).toEqual([]);
  expect(known.length).toBeGreaterThan(600);
});
