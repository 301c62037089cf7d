// js-yaml steps through a text one character at a time, which is slow until V8 has optimised it, and a run is mostly
// over by then. In the single file, it passes over a run of ordinary characters with one pattern instead.
// test/yaml/quickened.test.ts holds the result to js-yaml as published.
import { readFileSync } from "node:fs";

const HELPERS = String.raw`
const SPACES = / */y;
const REST_OF_LINE = /[^\0\n\r]*/y;
const PLAIN_WORDS = /[^][^\0\n\r:#,[\]{}]*(?<![ \t])/y;
const QUOTED_WORDS = /[^][^\0\n\r"'\\]*(?<![ \t])/y;
const WORD_AND_COLON = /(?:[A-Za-z][\w./-]*(?=:[ \r\n]))?/y;
const WORD_AND_INDENT = /(?:[A-Za-z][\w./-]*\n *(?=\S))?/y;
const CONTROL = /[\0-\x08\n-\x1f]/;

function skip(state, pattern) {
  pattern.lastIndex = state.position;
  pattern.test(state.input);
  const count = pattern.lastIndex - state.position;
  state.position += count;
  return count;
}

/** Passes over a value of one word, if the next line stands too far left to go on with it. */
function skipLastWord(state, parentIndent, isTriedAsKey) {
  // That attempt is a node of its own, which a listener hears of and which counts towards the depth.
  if (isTriedAsKey && (state.listener !== null || state.depth >= state.maxDepth)) return 0;
  const start = state.position;
  if (skip(state, WORD_AND_INDENT) === 0) return 0;
  const end = state.input.indexOf("\n", start);
  state.position = state.position - end - 1 <= parentIndent ? end : start;
  return state.position - start;
}
`;

const CURRENT = "ch = state.input.charCodeAt(state.position);";

/** Each is put in at a place, and does at once what the code after it would do step by step. */
const SHORTCUTS = [
  {
    what: "the indentation of a line",
    place: /(?=while \(ch === 32\))/g,
    code: `state.lineIndent += skip(state, SPACES); ${CURRENT}`,
  },
  {
    what: "the indentation in a | or > text",
    place: /(?=while \(\(!detectedIndent \|\|)/g,
    code: `state.lineIndent = Math.min(skip(state, SPACES), detectedIndent ? textIndent : Infinity);
      state.position = state.lineStart + state.lineIndent; ${CURRENT}`,
  },
  {
    what: "a line of a | or > text",
    place: /(?<=const captureStart = state\.position;)/g,
    code: `skip(state, REST_OF_LINE); ${CURRENT}`,
  },
  {
    what: "unquoted text",
    place: /(?=captureEnd = state\.position \+ 1;)/g,
    code: "skip(state, PLAIN_WORDS); state.position--;",
  },
  {
    what: "text in either kind of quotes",
    place: /(?=state\.position\+\+;\s+if \(!isWhiteSpace\(ch\)\))/g,
    count: 2,
    code: "if (!isWhiteSpace(ch)) { skip(state, QUOTED_WORDS); state.position--; }",
  },
  {
    what: "the search for control characters in quotes",
    place: /(?<=if \(checkJson\) \{)/g,
    code: "if (CONTROL.test(_result))",
  },
  {
    what: "the attempt to read a node as a collection in brackets",
    place: /(?<=function readFlowCollection\(state, nodeIndent\) \{)/g,
    code: "const first = state.input.charCodeAt(state.position); if (first !== 91 && first !== 123) return false;",
  },
  {
    what: "a key or value of one word, which needs none of the tests for a tag, a bracket or a quote",
    place: /(?=if \(indentStatus === 1\) \{\s+while \(true\))/g,
    code: `const wordLength = indentStatus !== 1 || nodeContext === CONTEXT_FLOW_IN ? 0
        : allowBlockStyles ? skipLastWord(state, parentIndent, atNewLine || allowCompact) : skip(state, WORD_AND_COLON);
      if (wordLength > 0) {
        state.result = state.input.slice(state.position - wordLength, state.position);
        state.kind = "scalar"; state.tag = "?"; hasContent = true; indentStatus = -1;
      }`,
  },
];

/** The source of js-yaml's ES module, with the shortcuts. */
export function quickened(source) {
  return SHORTCUTS.reduce((text, { what, place, count = 1, code }) => {
    if (text.match(place)?.length !== count) throw new Error(`js-yaml has changed how it reads ${what}`);
    return text.replace(place, code);
  }, HELPERS + source);
}

export const quickenJsYaml = {
  name: "quicken-js-yaml",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]js-yaml\.mjs$/ }, ({ path }) => ({
      contents: quickened(readFileSync(path, "utf8")),
    }));
  },
};
