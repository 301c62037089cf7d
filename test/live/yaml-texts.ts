import fc from "fast-check";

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

const PIECES = [
  ...[
    " ",
    "  ",
    "\t",
    "\n",
    "\n\t",
    "\n  \t",
    "\n    \t",
    "\r\n",
    "\r",
    "\x85",
    "\u2028",
    "\xa0",
    "\ufeff",
    "\x7f",
    "\x1b",
    "é",
    "😀",
  ],
  ...[
    "?",
    "? ",
    ":",
    ": ",
    "-",
    "- ",
    ",",
    "[",
    "]",
    "{",
    "}",
    "#",
    " #",
    "&",
    "*",
    "!",
    "|",
    ">",
    "%",
    "@",
    "`",
    "'",
    '"',
    ".",
    "~",
    "=",
  ],
  ...[
    "\\",
    "\\/",
    "\\'",
    "\\ud83d",
    "\\x41",
    "\\ ",
    "null",
    "[]",
    "{}",
    "[a]",
    "&x ",
    "!x ",
    "!!int ",
    "\n---",
    "\n%a",
    "k".repeat(1025),
  ],
];

const edit = fc.record({ at: fc.nat(), piece: fc.constantFrom(...PIECES, "", ""), replaces: fc.constantFrom(0, 0, 1) });

/** Well-formed documents with one or two small slips each. */
export function slippedTexts(seed: number, count: number): string[] {
  const slipped = fc.tuple(fc.constantFrom(...BODIES), fc.array(edit, { minLength: 1, maxLength: 2 }));
  return fc.sample(fc.noBias(slipped), { seed, numRuns: count }).map(([body, edits]) =>
    edits.reduce((text, { at, piece, replaces }) => {
      const characters = Array.from(text);
      return characters.toSpliced(5 + (at % (characters.length - 4)), replaces, piece).join("");
    }, body),
  );
}
