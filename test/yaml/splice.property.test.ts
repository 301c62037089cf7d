import fc from "fast-check";
import { expect, test } from "vitest";
import { Document, isCollection, visit } from "yaml";
import { cloneJson, isObject, type Json } from "../../generator/common/json.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { rewriteSource } from "../../generator/yaml/rewrite.ts";
import { parseSource } from "../../generator/yaml/source.ts";

const RUNS = { seed: 7, numRuns: 700 };
const AWKWARD = [
  "",
  " ",
  "yes",
  "no",
  "~",
  "1.30",
  "0644",
  "a: b",
  "a #b",
  "- a",
  "'",
  '"',
  "\\",
  "{{ x }}",
  "*/",
  "`${a}`",
];
const MORE = [
  "a\nb",
  "a\n",
  "a\n\n",
  " a\nb",
  "|",
  ">",
  "%",
  "@",
  "[",
  "}",
  ",",
  "é",
  "\t",
  "\u2028",
  "---",
  "<<",
  "=",
  "?",
];
const text = fc.oneof(fc.constantFrom(...AWKWARD, ...MORE), fc.stringMatching(/^[a-c]{1,3}$/));
const key = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom("a", "b", "c", "d", "e") },
  fc.constantFrom("on", "x y", "a.b", "k: v", "#", "1"),
);
const { value, mapping } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4, depthSize: "large" },
    fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
    tie("mapping"),
    tie("list"),
  ),
  mapping: fc.dictionary(key, tie("value"), { maxKeys: 4, noNullPrototype: true }),
  list: fc.array(tie("value"), { maxLength: 4 }),
}));

const layout = fc.record({
  json: fc.constantFrom(undefined, undefined, undefined, undefined, "", "  ", "\t"),
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(30, 200),
  flowEvery: fc.constantFrom(0, 1, 2, 3),
  commentEvery: fc.constantFrom(0, 1, 3),
  aliases: fc.boolean(),
  crlf: fc.boolean(),
  finalNewline: fc.boolean(),
});

/** Makes equal collections one object, which the printer turns into an anchor and its aliases. */
function shareEqualNodes(node, seen = new Map()) {
  if (typeof node !== "object" || node === null) return node;
  const id = JSON.stringify(node);
  if (seen.has(id)) return seen.get(id);
  for (const name of Object.keys(node)) node[name] = shareEqualNodes(node[name], seen);
  seen.set(id, node);
  return node;
}

function print(data, style) {
  let printed = `${JSON.stringify(data, null, style.json)}\n`;
  if (style.json === undefined) {
    const document = new Document(style.aliases ? shareEqualNodes(cloneJson(data)) : data, { compat: "yaml-1.1" });
    let count = 0;
    visit(document, {
      Node(position, node) {
        count++;
        if (isCollection(node) && style.flowEvery && count % (style.flowEvery * 2) === 1)
          node.flow = count > 1 || style.flowEvery === 1;
        if (position === "key" || !style.commentEvery || count % style.commentEvery) return;
        if (count % 2) node.comment = ` note${count}`;
        else if (typeof position === "number") node.commentBefore = ` note${count}`;
      },
    });
    printed = document.toString({ indent: style.indent, indentSeq: style.indentSeq, lineWidth: style.lineWidth });
  }
  const ended = style.finalNewline ? printed : printed.replace(/\n$/, "");
  return style.crlf ? ended.replaceAll("\n", "\r\n") : ended;
}

function collections(node: Json): Json[] {
  return typeof node === "object" && node !== null ? [node, ...Object.values(node).flatMap(collections)] : [];
}

const edits = (...actions: string[]) =>
  fc.array(fc.record({ action: fc.constantFrom(...actions), node: fc.nat(), slot: fc.nat(), key, value }), {
    minLength: 1,
    maxLength: 4,
  });

function edited(data: Json, steps): Json {
  const copy = cloneJson(data);
  for (const { action, node, slot, key, value } of steps) {
    const all = collections(copy);
    const target = all[node % all.length];
    const names = Object.keys(target);
    const name = names[slot % names.length];
    if (action === "add" && isObject(target))
      target[key in target ? `new${names.length}${slot}` : key] = cloneJson(value);
    else if (action === "add") target.splice(slot % (names.length + 1), 0, cloneJson(value));
    else if (name !== undefined && action === "set") target[name] = cloneJson(value);
    else if (name !== undefined && Array.isArray(target)) target.splice(Number(name), 1);
    else if (name !== undefined && (target !== copy || names.length > 1)) delete target[name];
  }
  return copy;
}

const header = ({ crlf }) => ["# first", "---", ""].join(crlf ? "\r\n" : "\n");

/** The document with its neighbours, or undefined where the printer wrote something that does not read back. */
function sourceOf(data, style) {
  const body = print({ root: data, again: cloneJson(data) }, style);
  try {
    return parseSource("f.yaml", header(style) + body);
  } catch {
    return undefined;
  }
}

function rewrite(source, change) {
  const document = source.documents[1];
  const wanted = edited(document.value, change);
  return { wanted, result: rewriteSource(source, new Map([[document, wanted]])) };
}

test("any edit reads back as the intended data, in the file's own format and line breaks", () => {
  fc.assert(
    fc.property(mapping, layout, edits("add", "set", "remove"), (data, style, change) => {
      const source = sourceOf(data, style);
      fc.pre(source !== undefined);
      const { wanted, result } = rewrite(source, change);
      const body = result.slice(header(style).length);
      expect(parseSource("f.yaml", result).documents.map(({ value }) => value)).toEqual([null, wanted]);
      if (style.json !== undefined) expect(JSON.parse(body)).toEqual(wanted);
      if (!style.crlf) expect(body).not.toContain("\r");
      else expect(body).not.toMatch(/(?<!\r)\n/);
    }),
    RUNS,
  );
});

test("an addition is one insertion, and every other byte is the same", () => {
  fc.assert(
    fc.property(mapping, layout, edits("add"), (data, style, change) => {
      const source = sourceOf(data, { ...style, aliases: false });
      fc.pre(source !== undefined);
      const { result } = rewrite(source, change.slice(0, 1));
      let head = 0;
      while (head < source.text.length && source.text[head] === result[head]) head++;
      expect(result.endsWith(source.text.slice(head))).toBe(true);
    }),
    RUNS,
  );
});

test("edits under one key leave the text before and after it alone", () => {
  fc.assert(
    fc.property(mapping, layout, edits("set", "remove", "add"), (data, style, change) => {
      const source = sourceOf(data, { ...style, aliases: false });
      fc.pre(source !== undefined);
      const [, document] = source.documents;
      const wanted = { ...document.value, root: edited(document.value.root, change) };
      const result = rewriteSource(source, new Map([[document, wanted]]));
      const [rootAt, againAt] = [source.text.indexOf("root") + 4, source.text.indexOf("again")];
      expect(result.startsWith(source.text.slice(0, rootAt))).toBe(true);
      expect(result.endsWith(source.text.slice(againAt))).toBe(true);
    }),
    RUNS,
  );
});

test("what is printed reads back the same, whatever its text", () => {
  const anyText = fc.oneof(
    text,
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(...AWKWARD, ...MORE, "0", "e", "_", ".") }),
  );
  fc.assert(
    fc.property(
      fc.dictionary(anyText, fc.oneof(anyText, fc.array(anyText)), { minKeys: 1, noNullPrototype: true }),
      (data) => {
        expect(parseSource("f.yaml", printYaml(data)).documents.map(({ value }) => value)).toEqual([data]);
      },
    ),
    RUNS,
  );
});
