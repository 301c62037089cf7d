// js-yaml steps through a text one character at a time, which is slow until V8 has optimised it, and a run is mostly
// over by then. In the single file, its busiest loops pass over a run of ordinary characters with one pattern instead.
import { readFileSync } from "node:fs";

const SKIP = `
function skip(state, pattern) {
  pattern.lastIndex = state.position;
  pattern.test(state.input);
  const count = pattern.lastIndex - state.position;
  state.position += count;
  return count;
}
const SPACES = / */y;
const REST_OF_LINE = /[^\\0\\n\\r]*/y;
const PLAIN_WORDS = /[^][^\\0\\n\\r:#,[\\]{}]*(?<![ \\t])/y;
const QUOTED_WORDS = /[^][^\\0\\n\\r"'\\\\]*(?<![ \\t])/y;
const SIMPLE_KEY = /(?:[A-Za-z][\\w./-]*(?=:[ \\r\\n]))?/y;
const CONTROL = /[\\0-\\x08\\n-\\x1f]/;
`;

/** Each stands before a loop, or at the start of its body, and does at once what the next rounds would do. */
const SHORTCUTS = [
  // The indentation of a line.
  [
    /(?=while \(ch === 32\))/g,
    1,
    "state.lineIndent += skip(state, SPACES); ch = state.input.charCodeAt(state.position);",
  ],
  [
    /(?=while \(\(!detectedIndent \|\|)/g,
    1,
    `state.lineIndent = Math.min(skip(state, SPACES), detectedIndent ? textIndent : Infinity);
    ch = state.input.charCodeAt((state.position = state.lineStart + state.lineIndent));`,
  ],
  // A line of a | or > text.
  [
    /(?<=const captureStart = state\.position;)/g,
    1,
    "skip(state, REST_OF_LINE); ch = state.input.charCodeAt(state.position);",
  ],
  // A key that is one word needs none of the tests for a tag, a bracket or a quote.
  [
    /(?=if \(indentStatus === 1\) \{\s+while \(true\))/g,
    1,
    `const keyLength = nodeContext === CONTEXT_FLOW_OUT && indentStatus === 1 ? skip(state, SIMPLE_KEY) : 0;
    if (keyLength > 0) {
      state.result = state.input.slice(state.position - keyLength, state.position);
      state.kind = "scalar"; state.tag = "?"; hasContent = true; indentStatus = -1;
    }`,
  ],
  // Every node is tried as a collection in brackets, which makes an object before it looks.
  [
    /(?<=function readFlowCollection\(state, nodeIndent\) \{)/g,
    1,
    "if ((state.input.charCodeAt(state.position) | 32) !== 123) return false;",
  ],
  // Unquoted text.
  [/(?=captureEnd = state\.position \+ 1;)/g, 1, "skip(state, PLAIN_WORDS); state.position--;"],
  // Quoted text.
  [
    /(?=state\.position\+\+;\s+if \(!isWhiteSpace\(ch\)\))/g,
    2,
    "if (!isWhiteSpace(ch)) { skip(state, QUOTED_WORDS); state.position--; }",
  ],
  [/(?<=if \(checkJson\) \{)/g, 1, "if (CONTROL.test(_result))"],
];

export function quickened(source) {
  return SHORTCUTS.reduce((text, [place, count, shortcut]) => {
    if (text.match(place)?.length !== count) throw new Error(`js-yaml has changed: ${place} must match ${count}`);
    return text.replace(place, shortcut);
  }, SKIP + source);
}

export const quickenJsYaml = {
  name: "quicken-js-yaml",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]js-yaml\.mjs$/ }, ({ path }) => ({
      contents: quickened(readFileSync(path, "utf8")),
    }));
  },
};
