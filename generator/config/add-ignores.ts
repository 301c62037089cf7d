import { error, InputError } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonObject, stringifyJson, valueAt } from "../common/json.ts";
import { printYaml } from "../yaml/print.ts";
import { joinDocuments, lineBreakOf, readsAs, rewriteDocument } from "../yaml/rewrite.ts";
import { parseSource, type SourceDocument } from "../yaml/source.ts";

/** The lists of an entry that read best on one line. */
const SHORT_LISTS = ["groups", "kinds", "versions"];

function withEnd(text: string, end: string): string {
  const lineBreak = lineBreakOf(text);
  return text + (/(?:^\uFEFF?|\n)$/.test(text) ? "" : lineBreak) + end.replaceAll("\n", lineBreak);
}

function edited(file: string, text: string, edit: (document: SourceDocument, value: JsonObject) => string): string {
  const source = parseSource(file, text, "config");
  return joinDocuments(
    source,
    source.documents.map((one) => (isObject(one.value) ? edit(one, one.value) : one.text)),
  );
}

/** The text, made ready for entries that read well and part no comment from its line. */
function withRoom({ file, text, tree: { root } }: SourceDocument, value: JsonObject): string {
  const replaced = (start: number, end: number, by: string): string => text.slice(0, start) + by + text.slice(end);
  if (file.endsWith(".json") && root.entries.length === 0)
    return replaced(root.start + 1, root.start + 1, '"ignore": []');
  if (!Object.hasOwn(value, "ignore")) return withEnd(text, "ignore:\n");
  const { node } = root.find(["ignore"]);
  const last = node.entries.at(-1);
  if (last) return !node.isBlock && /^[ \t]+#/.test(text.slice(last.end)) ? replaced(last.end, last.end, ",") : text;
  const isBare = root.isBlock && /^\[ *\]$/.test(text.slice(node.start, node.end));
  return isBare ? replaced(text.slice(0, node.start).replace(/ +$/, "").length, node.end, "") : text;
}

function opened(document: SourceDocument, value: JsonObject): string {
  const text = withRoom(document, value);
  const lists = valueAt(value, ["ignore", 0]) ? [value.ignore ?? null] : [null, []];
  return lists.some((ignore) => readsAs(text, { ...value, ignore }, "config")) ? text : document.text;
}

function isWithin(part: string, whole: string): boolean {
  let at = 0;
  for (const character of part) {
    at = whole.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

function withEntries(file: string, text: string, entries: readonly JsonObject[]): string {
  const config = parseSource(file, text, "config").documents.find(({ value }) => value !== null);
  const isJson = file.endsWith(".json");
  const start = config
    ? edited(file, text, opened)
    : withEnd(text, isJson ? `${stringifyJson({ ignore: null }, "  ")}\n` : "ignore:\n");
  const earlier = (valueAt(config?.value, ["ignore"]) ?? []) as Json[];
  // An empty list is written in brackets, and stays in them when it is filled.
  const hollow = entries.map((entry) =>
    Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, SHORT_LISTS.includes(key) ? [] : value])),
  );
  const result = [hollow, entries].reduce(
    (last, added) =>
      edited(file, last, (document, value) => rewriteDocument(document, { ...value, ignore: [...earlier, ...added] })),
    start,
  );
  const kept = start.replace(/(?<=ignore["']?\s*:\s*)(?:~|null|Null|NULL)/, "").replace(/\s/g, "");
  if (isWithin(kept, result)) return result;
  throw new InputError(error("cannot-edit", "an alias would be lost", { file }));
}

/** The text of a valid config, or of none, with more entries under `ignore`. It only gains text. */
export function addIgnores(file: string, text: string, entries: readonly JsonObject[]): string {
  try {
    return withEntries(file, text, entries);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    const hint = `Add them by hand:\n${printYaml({ ignore: [...entries] }).trimEnd()}`;
    throw new InputError(error("cannot-edit", `cannot add entries to ${file} and keep its text`, { file, hint }));
  }
}
