import fc from "fast-check";
import { HEAD, JSON_HEAD } from "./kubectl-probes.ts";

/** Documents in each style of YAML. Each is the rest of a manifest, after its name. */
const BODIES = [
  "spec:\n  a: one two\n  b: 1\n  c:\n    - x\n    - k: v\n      l: w\n",
  "spec:\n  a: [one, two, {k: v}]\n  b: {c: d, e: [f]}\n",
  'spec:\n  a: "one two"\n  "b": \'three\'\n  c: ["x", \'z\']\n',
  "spec:\n  a: |\n    one\n\n    two\n  b: >-\n    three\n    four\n  c: d\n",
  "spec:\n  a: &one\n    k: v\n  b: *one\n  c:\n    <<: *one\n    d: &two e\n  f: [*two]\n",
  "spec: # note\n  # more\n  a: b # last\n\n  c: one\n    two\n  d:\n  - e\n  - - f\n",
  'spec:\n  a: [\n    one,\n    "two"\n  ]\n  b: "three\n    four"\n  ? c\n  : d\n',
  "spec:\n  a: !!str 1\n  b: http://h:80/p\n  c: ~\n  d: 0x1F\n---\n# end\n",
];

/** Pieces of text, with a ¦ between each two. */
const oneOf = (pieces) => fc.constantFrom(...pieces.split("¦"));
const joined = (piece, maxLength) => fc.array(piece, { minLength: 1, maxLength }).map((pieces) => pieces.join(""));
const inTurn = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(""));

const space = oneOf(" ¦  ¦\t¦\n¦\n ¦\n  ¦\n   ¦\n    ¦\n\t¦\n  \t¦\n    \t¦\r\n¦\r¦\r\r\n¦\x85¦\u2028¦\u2029");
const indicator = oneOf("?¦? ¦:¦: ¦-¦- ¦,¦[¦]¦{¦}¦#¦ #¦&¦*¦!¦|¦>¦|+¦>-¦|2¦%¦@¦`¦'¦\"¦.¦~¦=¦<<");
const oddity = fc.oneof(
  oneOf("\xa0¦\ufeff¦\x7f¦\x1b¦é¦😀¦\\¦\\/¦\\'¦\\ud83d¦\\x41¦\\ ¦\\\n¦\\N¦null¦[]¦{}¦[a]"),
  oneOf(`&x ¦*x ¦!x ¦! ¦!!int ¦!!str ¦!<x> ¦!%41 ¦\n---¦\n--- ¦\n...¦\n%a¦\n%YAML 1.1¦${"k".repeat(1023)}`),
);
const slip = fc.record({
  at: fc.nat(),
  piece: fc.oneof(space, indicator, oddity, fc.constant("")),
  replaces: fc.constantFrom(0, 0, 1),
});

/** Makes up to three small slips in a text, but none in its first characters. */
function slipped(text, spared) {
  return fc.tuple(text, fc.array(slip, { maxLength: 3 })).map(([whole, slips]) =>
    slips.reduce((written, { at, piece, replaces }) => {
      const characters = Array.from(written);
      return characters.toSpliced(spared + (at % (characters.length - spared + 1)), replaces, piece).join("");
    }, whole),
  );
}

const numeral = joined(oneOf("0¦0¦1¦7¦9¦_¦.¦-¦+¦e¦E¦0x¦0b¦0o¦F¦000000¦123456789¦9223372036854775808¦.inf¦.NaN"), 4);
const word = oneOf("a¦b¦c d¦e¦y¦No¦on¦~¦null¦true¦<<¦2001-02-28¦2001-2-30¦2001-12-14t21:59:43.1Z¦YQ==¦4oI=¦a:b¦-c");
const property = oneOf("¦¦¦¦¦¦¦¦&x ¦&z ¦! ¦!t ¦!!str ¦!!float ¦!!int ¦!!null ¦!!bool ¦!!binary ¦!!timestamp ¦!!merge ");
const inside = joined(fc.oneof(word, space, oneOf("''¦\\n¦\\\n¦\\u00e9¦\\\\¦#¦: ¦\n\n")), 5);
const scalar = fc.oneof(
  word,
  word,
  inTurn(property, fc.oneof(word, numeral)),
  inside.map((text) => `"${text}"`),
  inside.map((text) => `'${text}'`),
  oneOf("*x ¦¦f¦g¦h"),
);
const blockText = inTurn(
  oneOf("|¦>¦|-¦>+¦|+¦>2¦|1-¦> # c"),
  joined(inTurn(oneOf("\n¦\n  ¦\n  ¦\n  ¦\n   ¦\u2028  "), oneOf("¦a¦b c¦ d¦\te¦# f")), 5),
);
const indented = (text) => text.replaceAll("\n", "\n  ");
const several = (entry, separator) =>
  fc.tuple(fc.array(entry, { minLength: 1, maxLength: 3 }), separator).map(([entries, gap]) => entries.join(gap));

/** Documents from the grammar, each of whose nodes is written as if at column 0. */
const { block } = fc.letrec((tie) => ({
  flow: fc.oneof(
    { maxDepth: 2 },
    scalar,
    several(tie("flowEntry"), oneOf(", ¦,¦,\n¦ # c\n ,")).map((text) => `[${text}]`),
    several(tie("flowEntry"), oneOf(", ¦,¦,\n")).map((text) => `{${text}}`),
  ),
  flowEntry: fc.oneof(scalar, inTurn(oneOf("¦¦¦? "), scalar, oneOf(": ¦: ¦ : ¦:"), tie("flow"))),
  value: fc.oneof(
    { maxDepth: 3 },
    inTurn(oneOf(" ¦ ¦\n "), tie("flow")),
    inTurn(oneOf(" ¦ ¦ ¦\n¦\n "), blockText),
    inTurn(oneOf("\n  ¦\n  ¦ &x\n  ¦ # c\n\n  "), tie("block").map(indented)),
    inTurn(oneOf("\n¦ !t\n"), tie("list")),
  ),
  item: fc.oneof({ maxDepth: 2 }, tie("value"), inTurn(oneOf(" "), tie("block").map(indented))),
  list: several(inTurn(oneOf("-"), tie("item")), oneOf("\n¦\n\n")),
  pair: fc.oneof(
    { weight: 6, arbitrary: inTurn(scalar, oneOf(":"), tie("value")) },
    inTurn(oneOf("? "), scalar, oneOf("\n:"), tie("item")),
    inTurn(oneOf("<<: "), oneOf("*x¦{a: 1, b: 2}¦[{a: 3}, *x]")),
  ),
  block: fc.oneof({ maxDepth: 4 }, several(tie("pair"), oneOf("\n¦\n# c\n")), tie("list")),
}));

const jsonValue = oneOf(
  '1.0¦-0¦1e18¦1e400¦9007199254740993¦18446744073709551616¦"\\/"¦"\\ud83d\\ude00"¦"\\ud83d"¦"} {"¦"a \u2028 b"¦"\x7f"¦[\n\t{"b"\n: null}]¦{"<<": {}}¦yes',
);
const json = inTurn(fc.constant(`${JSON_HEAD}"spec": `), jsonValue, oneOf("}"));
const separator = oneOf("\n¦\n---\n¦\n---\n¦\n--- # c\n¦\n---#\n¦\n---\n---\n¦\n---\n\ufeff¦\n...\n---\n¦ ¦\n# c\n");
const stream = inTurn(
  oneOf("¦¦¦---\n¦\n¦\t¦\ufeff¦# c\n¦# c\n---\n¦---#\n¦---\n\ufeff¦...\n¦%YAML 1.1\n---\n"),
  several(fc.oneof(json, fc.constant(`${HEAD}spec: |+\n  a`)), separator),
  fc.oneof(separator, joined(fc.oneof(space, oneOf("¦#¦---¦...¦\n%YAML 1.1")), 3)),
);

const afterHead = (body) => slipped(body, "spec:".length).map((text) => HEAD + text);
const text = fc.oneof(
  afterHead(fc.constantFrom(...BODIES)),
  afterHead(block.map((written) => `spec:\n  ${indented(written)}\n`)),
  block.map((written) => `${HEAD}first: &x {a: 0}\nspec:\n  ${indented(written)}\n`),
  afterHead(inTurn(oneOf("spec: ¦spec:\n  "), joined(fc.oneof(space, indicator, word, word), 8))),
  inTurn(oneOf(`${HEAD}spec:\n  `), property, fc.oneof(numeral, word), oneOf("\n¦: a\n")),
  fc.oneof(stream, slipped(json, JSON_HEAD.length)),
);

/** Files of manifests, well-formed or nearly so. Each manifest has the name NAME. */
export function generatedTexts(seed: number, count: number): string[] {
  return fc.sample(fc.noBias(text), { seed, numRuns: count });
}
