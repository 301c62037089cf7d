import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { estimateCost } from "../../generator/cel/cost.ts";
import { parse, STORED } from "../../generator/cel/parse.ts";
import { printExpression, quoteString } from "../../generator/cel/print.ts";
import { readPlainPattern } from "../../generator/cel/regex/translate.ts";
import { compile, evaluate } from "./support.ts";

const options = { seed: 20_261, numRuns: 1500 };
const oneOf = (words: string) => fc.constantFrom(...words.split(" "));

const FUNCTIONS = `size int uint double string bytes bool duration timestamp type matches url ip cidr quantity semver sign
  isSemver ip.isCanonical sets.contains sets.equivalent strings.quote optional.of optional.ofNonZeroValue optional.unwrap
  format.named lists.range`;
const METHODS = `size contains startsWith matches find findAll charAt indexOf lastIndexOf replace split substring trim join
  format isSorted sum min max first or orValue value getHours getDayOfYear getQuery containsIP containsCIDR masked add
  compareTo asInteger validate slice flatten sort distinct reverse`;
const LEAVES = `0 -1 3 9223372036854775807 -9223372036854775808 2u 0.5 -1e300 0.0/0.0 true null '' 'a😀' '%s%.2f' '%e' '1e9' '('
  'UTC' '99999999:0' b'\\xff' [] [1,2] ['a'] {} {'a':1} x int optional.none() duration('1h') timestamp(0) ip('::1')
  cidr('::/0') url('/?a') quantity('1Ki') semver('1.0.0') format.uri()`;
const word = (words: string) => fc.constantFrom(...words.split(/\s+/));

// Operands are `dyn`, so that every function meets every type at run time.
const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const any = tie("expression").map((source) => `dyn(${source})`);
  const some = (maxLength: number) => fc.array(any, { maxLength }).map((args) => args.join(", "));
  const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
    fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
  return {
    expression: fc.oneof(
      { maxDepth: 3, depthSize: "small" },
      word(LEAVES),
      joined(word(FUNCTIONS), "(", any, ")"),
      joined(word(FUNCTIONS), "(", any, ", ", any, ")"),
      joined(any, ".", word(METHODS), "(", some(2), ")"),
      joined(any, " ", oneOf("+ - * / % == != < >= in && ||"), " ", any),
      joined(oneOf("! -"), any),
      joined(any, oneOf("[ [?"), any, "]"),
      joined(any, oneOf(".a .?a")),
      joined(any, " ? ", any, " : ", any),
      joined("[", some(3), "]"),
      joined("{", any, ": ", any, "}"),
      joined(any, ".", oneOf("all exists_one map filter optMap optFlatMap sortBy"), "(x, ", any, ")"),
      joined(any, ".", oneOf("exists transformList transformMap transformMapEntry"), "(k, x, ", any, ")"),
    ),
  };
});

const scope = { types: { x: { kind: "dyn" } } as const, values: { x: 1n }, kubernetes: STORED.minor };

test("every expression has an estimate and a value, or an error", () => {
  let ran = 0;
  const property = fc.property(expression, (source) => {
    const checked = compile(source, scope.types, STORED.minor);
    if (checked.ok) expect(estimateCost(checked, () => undefined)).toBeLessThan(2n ** 64n);
    const { stage, value, error } = evaluate(source, scope);
    expect(value === undefined).toBe(typeof error === "string");
    if (stage === "run") ran++;
  });
  fc.assert(property, options);
  expect(ran).toBeGreaterThan(options.numRuns / 3);
});

const TOKENS = "( ) [ ] { } . , ? : - ! + * == && || in a has all 1 1.5 2u 'x' \" ' \\ ` // \n é true if";
const soup = fc.array(oneOf(TOKENS), { maxLength: 12 }).map((tokens) => tokens.join(""));
const ATOMS = "a -1 2.5 b.c has(a.b)";
const bracketed = fc
  .tuple(oneOf("! -"), oneOf(ATOMS), oneOf("+ - * < || &&"), oneOf(ATOMS), oneOf("- / == ||"), oneOf(ATOMS))
  .chain(([sign, a, op, b, next, c]) =>
    fc.constantFrom(
      `${sign}(${a})${op}(${b}${next}${c})`,
      `(${a}${op}${b})${next}${sign}(${c})`,
      `(${sign}(${a})).f(${b})`,
      `(${a}?${b}:${c})${op}${a}`,
    ),
  );

test("any text parses or is refused, and printing keeps the tree", () => {
  const shape = (_: string, part: unknown) => (typeof part === "bigint" ? `${part}n` : part);
  const describe = (expr: unknown) => JSON.stringify(expr, shape).replace(/"offset":\d+/g, "");
  const property = fc.property(fc.oneof(soup, bracketed, expression), (source) => {
    const first = parse(source, STORED);
    if (!first.ok) return void expect(first.message).toMatch(/^ERROR: <input>:/);
    const printed = printExpression(first.expr);
    const second = parse(printed, STORED);
    expect(second.ok && printExpression(second.expr)).toBe(printed);
    // A chain within a chain of the same operator is printed as one.
    if (!/(&&|\|\|).*\1/s.test(source)) expect(second.ok && describe(second.expr)).toBe(describe(first.expr));
  });
  fc.assert(property, options);
});

test("quoted text reads back the same", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (text) => evaluate(quoteString(text)).value === text);
  fc.assert(property, { ...options, numRuns: 300 });
});

test("a native pattern finds what RE2 finds", () => {
  const pieces = oneOf(
    "a b - . ^ $ | ( (?: ) ) * + ? *? {2} {1,2} {0,} [ab] [^a] [a-] [ ] \\d \\W \\s \\. (a|b) (ab?) { }",
  );
  const pattern = fc.array(pieces, { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."aab-.1 \n\r\u00a0😀"), maxLength: 6 }), {
    minLength: 6,
  });
  let native = 0;
  const property = fc.property(pattern, texts, (source, samples) => {
    const translated = readPlainPattern(source)?.();
    if (!translated) return;
    native++;
    for (const text of samples) {
      const matcher = RE2JS.compile(source).matcher(text);
      expect(new RegExp(translated.source, "u").exec(text)?.[0]).toBe(matcher.find() ? matcher.group() : undefined);
    }
  });
  fc.assert(property, options);
  expect(native).toBeGreaterThan(200);
});

test.for(["(a+)+$", "(a|a)*b", "(a|ab|b)*c", "a*a*b", "(a?){20}a{20}", "(.*,)*x"])(
  "%s is left to RE2 on all but the shortest texts",
  (pattern) => {
    expect(readPlainPattern(pattern)?.().maxLength ?? -1).toBeLessThanOrEqual(32);
  },
);
