export const HEAD = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: NAME}\n";

const field = (text) => `${HEAD}a:${text}\n`;

/** YAML that kubectl cannot parse, with a word of the cause. test/live holds both tables to kubectl itself. */
export const UNPARSABLE = [
  { given: field(" [http://a/b?c=d]"), want: "a ?" },
  { given: field(" [::1]"), want: "start with a colon" },
  { given: field(" {b:[1]}"), want: "needs a space" },
  { given: field(" [: b]"), want: "no key" },
  { given: field(" x\n\t\nb: 1"), want: "tab" },
  { given: field(" 'x'\n  \t# note"), want: "tab" },
  { given: field("\n-\tx"), want: "tab" },
  { given: field(" |\n  \tx"), want: "tab" },
  { given: field(" [x\n\t]"), want: "tab" },
  { given: field(' "a\\/b"'), want: "escape" },
  { given: field(' "\\ud83d\\ude00"'), want: "surrogate" },
  { given: field(' "\x7f"'), want: "control character" },
  { given: field(" x # \x1b[0m"), want: "control character" },
  { given: field(" x\x85y"), want: "ends the line" },
  { given: field(" &x.y 1"), want: "anchor" },
  { given: field(" &x b: c"), want: '": "' },
  { given: field(" !#x"), want: "tag" },
  { given: field(' "x\n"b": c'), want: "earlier line" },
  { given: field(" {~: b}"), want: "null" },
  { given: field("\n  ? ~\n  : b"), want: "null" },
  { given: field(' "b \\"\n  c\\/"'), want: "escape" },
  { given: field("\n  !!null null: b"), want: "null" },
  { given: field(" {b, null}"), want: "null" },
  { given: field(" &k ~\nb: {*k : c}"), want: "null" },
  { given: field(" &k [1]\n*k : c"), want: "a list" },
  { given: field(" {[b]}"), want: "a list" },
  { given: field("\n  9223372036854775808: b"), want: "2^63" },
  { given: field("\n  ?\n  : b"), want: "after ?" },
  { given: field(" &l [{b: 1}]\nc:\n  <<: *l"), want: "alias of a list" },
  { given: field("\n  b: [\n  ]x: c"), want: "closing bracket" },
  { given: field(" !! b"), want: "tag" },
  { given: field("\n  [b]: c"), want: "a list" },
  { given: field(`\n  ${"k".repeat(1025)}: c`), want: "1024" },
  { given: `# note\n%YAML 1.2\n---\n${HEAD}`, want: "directive" },
  { given: `--- !!map\n${HEAD}`, want: "---" },
];

/** YAML that neither kubectl nor crdsmith can read, though js-yaml can. */
export const UNREADABLE = [" !!int 1.5", " !!timestamp 2001-13-14", " !!binary YQ", "\n    -\n  - b"].map(field);

/** Look-alikes that kubectl takes, with the value of `a`. */
export const PARSABLE = [
  { given: field("\n  - b:\n      -\n  - c"), want: [{ b: [null] }, "c"] },
  { given: field("\n  - - # note\n\n  - c"), want: [[null], "c"] },
  { given: field(" {b: ~, c: [~, [1], null]}"), want: { b: null, c: [null, [1], null] } },
  { given: field(" [!!int 0x1E, !!timestamp 2001-12-14, !!binary YQ==]"), want: [30, "2001-12-14", "a"] },
  { given: field("\n  ?\n    b\n  : c"), want: { b: "c" } },
  { given: field(" http://a/b?c=d"), want: "http://a/b?c=d" },
  { given: field(" ['a?', \"b?\"] # [c?]"), want: ["a?", "b?"] },
  { given: field(' |\n  [a?]\n  \t&x.y\n  ~: "\\/"'), want: '[a?]\n\t&x.y\n~: "\\/"\n' },
  { given: field("\tx\t# note"), want: "x" },
  { given: field(" x\n \t"), want: "x" },
  { given: field(" [\n\tx,\n\tz ]"), want: ["x", "z"] },
  { given: field(' "\\\\/"'), want: "\\/" },
  { given: field(" [\"it\\'s\", 'x\\', z\\']"), want: ["it's", "x\\", "z\\'"] },
  { given: field(" [+, -]"), want: ["+", "-"] },
  { given: field(" [http:, {b: c:}]"), want: ["http:", { b: "c:" }] },
  { given: field(' "x\x85y\u2028z"'), want: "x y\u2028z" },
  { given: field(" !important"), want: "" },
  { given: `# note\n---# note\n\uFEFF${field(" 1")}`, want: 1 },
  {
    given: '{\n\t"apiVersion": "a/v1", "kind": "W", "metadata": {"name": "NAME"}, "a": "\\/\\ud83d\\ude00"}',
    want: "/😀",
  },
];
