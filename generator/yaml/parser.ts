import { isObject, type Json, type JsonObject, setOwn } from "../common/json.ts";
import { type AliasCopier, isExcessive } from "./aliases.ts";
import {
  AFTER_END,
  collectionAsKey,
  duplicateKey,
  Fault,
  MAX_KEY_LENGTH,
  type Objection,
  tabIndentation,
  tooDeep,
} from "./faults.ts";
import { LIMITS } from "./limits.ts";
import { type Dialect, nameOfKey, resolvePlain, resolveTagged, type Scalar, STANDARD_TAG } from "./scalars.ts";
import {
  AMPERSAND,
  BANG,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  DASH,
  DOUBLE_QUOTE,
  END,
  GREATER,
  MID_LINE,
  OPEN_BRACE,
  OPEN_BRACKET,
  PIPE,
  QUESTION,
  Scanner,
  SINGLE_QUOTE,
  STAR,
} from "./scanner.ts";
import type { Chunk } from "./split.ts";
import { ALIAS, BRACKETED, LIST, LONE_PAIR, MAPPING, PLAIN, PROPERTIES, Tree } from "./tree.ts";

export interface Parsed {
  value: Json;
  tree: Tree;
  objection: Objection | undefined;
}

/** The anchor and tag before a node, and what an alias needs to know of that node. */
interface Properties {
  anchor: string | undefined;
  tag: string | undefined;
  row: number;
  /** Undefined until the node has been read to its end. */
  value: Json | undefined;
  /** The text of a scalar. */
  source: string;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
/** To pass over these takes half as long as to search for those. */
const USUAL_TEXT = /^[ -~\n]*$/;
const DIRECTIVE = /^%(?:YAML[ \t]+\d\d?\.\d\d?|TAG[ \t]+(!(?:[\w-]*!)?)[ \t]+([!$-;=?-[\]_a-z~]+)(?!#))[ \t]*(?:#|$)/;

/**
 * Reads one document by recursive descent, straight into its value and its `Tree`. In each method, `parent` is the
 * column of the innermost block collection, and `lead` is for the node's row.
 */
class Parser {
  readonly #scanner: Scanner;
  readonly #tree: Tree;
  readonly #dialect: Dialect;
  readonly #copier: AliasCopier;
  #depth = 0;
  #anchors: Map<string, Properties> | undefined;
  #tagHandles: Map<string, string> | undefined;
  #aliasedNodes = 0;
  /** For each mapping with a `<<`, the keys that it has only from there. */
  #inherited: Map<JsonObject, Set<string>> | undefined;
  /** The text and tag of the last scalar, which say how it is named if it is a key. */
  #source = "";
  #tag: string | undefined;
  /** Where infinities and NaNs stand. Only a key may be one. */
  readonly #notFinite: number[] = [];

  constructor(scanner: Scanner, dialect: Dialect, copier: AliasCopier) {
    this.#scanner = scanner;
    this.#tree = new Tree(scanner.text.length);
    this.#dialect = dialect;
    this.#copier = copier;
  }

  document({ followsEnd }: Chunk): Parsed {
    const scanner = this.#scanner;
    const { at: start } = scanner;
    for (let line = scanner.directive(); line !== undefined; line = scanner.directive()) {
      scanner.object("directive", start);
      const [, handle, prefix] = DIRECTIVE.exec(line) ?? [];
      if (handle && prefix) this.#tagHandles = (this.#tagHandles ?? new Map()).set(handle, prefix);
    }
    const hasDirectives = scanner.at > start;
    const hasMarker = scanner.passMarker("---");
    const isEmpty = scanner.code === END;
    if (hasDirectives && !hasMarker && !isEmpty) throw new Fault(start, "a % directive needs a --- line after it");
    const value = this.#blockNode(-1, -1, false, false);
    if (this.#passEnd() && isEmpty && !hasMarker) scanner.object("nothingToEnd", start);
    const [notFinite] = this.#notFinite;
    if (notFinite !== undefined) throw new Fault(notFinite, "JSON has no infinity or NaN; quote the value");
    return { value, tree: this.#tree, objection: followsEnd && isEmpty ? undefined : scanner.objection };
  }

  /** Whether a `...` ends the document. kubectl stops reading there, or at a directive, and drops the rest unseen. */
  #passEnd(): boolean {
    const scanner = this.#scanner;
    const { at, objection } = scanner;
    if (scanner.code !== END) {
      const isScalar = !this.#tree.has(0, MAPPING | LIST);
      if (isScalar || (scanner.indent === MID_LINE && scanner.code === COLON)) throw this.#unexpected(AFTER_END);
      throw new Fault(at, AFTER_END, "Check the indentation. If another document starts here, put --- before it.");
    }
    const directive = scanner.directive();
    if (directive !== undefined && !DIRECTIVE.test(directive))
      throw new Fault(at, "unquoted text may not start with %");
    while (scanner.directive() !== undefined);
    const hasMarker = scanner.passMarker("...");
    while (scanner.passMarker("---"));
    if (scanner.at < scanner.text.length) throw new Fault(scanner.at, AFTER_END);
    scanner.objection = objection;
    return hasMarker;
  }

  /** `isCompact`: a block may open on this very line, as in `- a: 1`. `inMapping`: a list may stand at `parent`. */
  #blockNode(parent: number, lead: number, isCompact: boolean, inMapping: boolean): Json {
    const scanner = this.#scanner;
    let properties: Properties | undefined;
    for (;;) {
      const { code, indent } = scanner;
      const isText = code === PIPE || code === GREATER;
      if (isText && indent >= parent) return this.#blockText(parent, lead, properties);
      if (indent <= parent) {
        const isList = inMapping && indent === parent && scanner.isIndicator(DASH);
        return isList ? this.#blockList(lead, properties) : this.#empty(lead, properties);
      }
      if (indent !== MID_LINE || (isCompact && !properties)) {
        if (scanner.isIndicator(DASH)) return this.#blockList(lead, properties);
        if (scanner.isIndicator(QUESTION) || scanner.isKeyAhead()) return this.#blockMapping(lead, properties);
      }
      if (code !== AMPERSAND && code !== BANG) return this.#content(parent, lead, properties);
      properties = this.#property(properties);
    }
  }

  #blockList(lead: number, properties: Properties | undefined): Json {
    const scanner = this.#scanner;
    const column = this.#blockColumn();
    const row = this.#open(LIST, lead, properties);
    const list: Json[] = [];
    do {
      const dash = scanner.at;
      const text = scanner.simpleRest(dash, column);
      if (text === undefined) scanner.passBeforeBlock();
      list.push(
        text ? this.#scalar(PLAIN, dash, dash + 2, text, undefined) : this.#blockNode(column, dash, true, false),
      );
    } while (this.#goesOn(column) && scanner.isIndicator(DASH));
    return this.#close(row, list, properties);
  }

  #blockMapping(lead: number, properties: Properties | undefined): Json {
    const scanner = this.#scanner;
    const column = this.#blockColumn();
    const row = this.#open(MAPPING, lead, properties);
    const mapping: JsonObject = {};
    do {
      const name = this.#simpleKey();
      if (name !== undefined) this.#simplePair(mapping, column, name);
      else if (scanner.isIndicator(QUESTION)) this.#explicitPair(mapping, column);
      else this.#blockPair(mapping, column);
    } while (this.#goesOn(column));
    return this.#close(row, mapping, properties);
  }

  #blockPair(mapping: JsonObject, column: number): void {
    const scanner = this.#scanner;
    const row = this.#tree.size;
    const name = this.#anyKey(column);
    this.#put(mapping, name, this.#blockNode(column, scanner.end, false, true), row);
  }

  /** The token, if it is a key of one word that is text. */
  #simpleKey(): string | undefined {
    const { text, at } = this.#scanner;
    const colon = this.#scanner.simpleKeyEnd();
    if (colon < 0 || colon - at > MAX_KEY_LENGTH) return undefined;
    const name = text.slice(at, colon);
    return typeof resolvePlain(name, this.#dialect) === "string" ? name : undefined;
  }

  /** A shorter way to do what `#blockPair` does. */
  #simplePair(mapping: JsonObject, column: number, name: string): void {
    const scanner = this.#scanner;
    const colon = scanner.at + name.length;
    const row = this.#tree.add(PLAIN, scanner.at, scanner.at, colon, name);
    const text = scanner.simpleRest(colon, column);
    if (text === undefined) scanner.pass(colon);
    const value = text
      ? this.#scalar(PLAIN, colon + 1, colon + 2, text, undefined)
      : this.#blockNode(column, colon + 1, false, true);
    this.#put(mapping, name, value, row);
  }

  /** Reads a key of a block mapping, and its colon. */
  #anyKey(column: number): string | undefined {
    const scanner = this.#scanner;
    const { at: start, lineStart } = scanner;
    const row = this.#tree.size;
    const key = this.#inlineNode(column, start);
    if (scanner.lineStart !== lineStart || !scanner.isIndicator(COLON)) {
      const isItem = scanner.at === start && scanner.code === DASH;
      throw new Fault(start, isItem ? "an item of a list stands among keys" : 'a key and ": " are expected here');
    }
    const name = this.#nameOf(key, row, start);
    this.#checkKeyLength(start);
    scanner.pass();
    return name;
  }

  #explicitPair(mapping: JsonObject, column: number): void {
    const scanner = this.#scanner;
    const { at: start } = scanner;
    const row = this.#tree.size;
    scanner.passBeforeBlock();
    const name = this.#nameOf(this.#blockNode(column, start, true, true), row, start);
    const hasValue = this.#goesOn(column) && scanner.isIndicator(COLON);
    if (hasValue) scanner.passBeforeBlock();
    const value = hasValue ? this.#blockNode(column, scanner.end, true, true) : this.#empty(-1, undefined);
    this.#put(mapping, name, value, row);
  }

  #blockColumn(): number {
    const { at, lineStart, indent } = this.#scanner;
    if (indent !== MID_LINE && at !== lineStart + indent) throw tabIndentation(lineStart + indent);
    return at - lineStart;
  }

  /** After an entry of the block at this column, whether the next token stands there too. */
  #goesOn(column: number): boolean {
    const { indent } = this.#scanner;
    if (indent < column) return false;
    if (this.#blockColumn() === column && indent === column) return true;
    throw this.#unexpected("this line is not indented as any key or item above it is");
  }

  /** A node that is no block: a key, or anything within brackets. */
  #inlineNode(parent: number, lead: number): Json {
    const scanner = this.#scanner;
    let properties: Properties | undefined;
    while (scanner.code === AMPERSAND || scanner.code === BANG) properties = this.#property(properties);
    return this.#content(parent, lead, properties);
  }

  #content(parent: number, lead: number, properties: Properties | undefined): Json {
    const scanner = this.#scanner;
    const { code, at: start } = scanner;
    if (code === OPEN_BRACKET || code === OPEN_BRACE) return this.#bracketed(parent, lead, properties);
    if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE)
      return this.#scalar(0, lead, start, scanner.quoted(), properties);
    if (code === STAR) {
      if (properties) throw new Fault(start, "an alias may have no anchor or tag");
      return this.#alias(lead);
    }
    const text = scanner.plain(parent, properties !== undefined);
    return text === "" ? this.#empty(lead, properties) : this.#scalar(PLAIN, lead, start, text, properties);
  }

  #bracketed(parent: number, lead: number, properties: Properties | undefined): Json {
    const scanner = this.#scanner;
    const { at: start } = scanner;
    const isList = scanner.code === OPEN_BRACKET;
    const closer = isList ? CLOSE_BRACKET : CLOSE_BRACE;
    const row = this.#open(BRACKETED | (isList ? LIST : MAPPING), lead, properties);
    const collection: Json[] | JsonObject = isList ? [] : {};
    scanner.flowDepth++;
    scanner.pass();
    while (scanner.code !== closer) {
      if (scanner.code === END) throw new Fault(start, `this ${scanner.text[start]} is never closed`);
      if (scanner.code === COMMA) throw new Fault(scanner.at, "nothing stands before this comma");
      if (Array.isArray(collection)) collection.push(this.#flowItem(parent));
      else this.#flowPair(collection, parent);
      if (scanner.code === COMMA) scanner.pass();
      else if (scanner.code !== closer && scanner.code !== END) {
        throw new Fault(scanner.at, `a comma or ${String.fromCharCode(closer)} is expected here`);
      }
    }
    scanner.flowDepth--;
    scanner.pass();
    return this.#close(row, collection, properties);
  }

  #flowItem(parent: number): Json {
    const scanner = this.#scanner;
    if (!this.#isExplicitInFlow() && !scanner.isKeyAhead()) return this.#inlineNode(parent, scanner.at);
    const row = this.#open(MAPPING | LONE_PAIR, scanner.at, undefined);
    const mapping: JsonObject = {};
    this.#flowPair(mapping, parent);
    return this.#close(row, mapping, undefined);
  }

  #flowPair(mapping: JsonObject, parent: number): void {
    const scanner = this.#scanner;
    const { at: start, lineStart } = scanner;
    const row = this.#tree.size;
    const isExplicit = this.#isExplicitInFlow();
    if (isExplicit) scanner.pass();
    const name = this.#nameOf(this.#inlineNode(parent, start), row, start);
    const hasValue = scanner.code === COLON;
    if (hasValue && !isExplicit) {
      if (scanner.lineStart !== lineStart) scanner.object("brokenKey", scanner.at);
      this.#checkKeyLength(start);
    }
    if (hasValue) scanner.pass();
    this.#put(mapping, name, hasValue ? this.#inlineNode(parent, scanner.end) : this.#empty(-1, undefined), row);
  }

  #isExplicitInFlow(): boolean {
    const scanner = this.#scanner;
    return scanner.code === QUESTION && (scanner.isKubectl || scanner.isIndicator(QUESTION));
  }

  #checkKeyLength(start: number): void {
    const { text, at: colon } = this.#scanner;
    if (colon - start <= MAX_KEY_LENGTH) return;
    const isLong = colon - start > 2 * MAX_KEY_LENGTH || [...text.slice(start, colon)].length > MAX_KEY_LENGTH;
    if (isLong) this.#scanner.object("longKey", colon);
  }

  /** The name of the key that has just been read, or undefined if it merges. */
  #nameOf(key: Json, row: number, entryStart: number): string | undefined {
    if (typeof key === "string" && key !== "<<") return key;
    const [scanner, tree, tag] = [this.#scanner, this.#tree, this.#tag];
    if (typeof key === "object" && key !== null) throw collectionAsKey(tree.startOf(row), Array.isArray(key));
    if (typeof key === "string") {
      const merges = tag === undefined ? tree.has(row, PLAIN) : tag === "!" || tag === `${STANDARD_TAG}merge`;
      if (!merges || tree.has(row, ALIAS)) return key;
      tree.markMerge(row);
      return undefined;
    }
    if (Number.isNaN(key)) this.#notFinite.pop();
    const name = this.#dialect === "kubectl" ? nameOfKey(key, this.#source, tag) : String(key);
    if (name === undefined) {
      const absence = scanner.text[entryStart] === "?" ? "noExplicitKey" : "noKey";
      scanner.object(this.#source === "" ? absence : "unusableKey", entryStart);
    }
    tree.rename(row, name ?? String(key));
    return name ?? String(key);
  }

  #put(mapping: JsonObject, name: string | undefined, value: Json, keyRow: number): void {
    if (name === undefined) {
      this.#merge(mapping, value, keyRow);
      return;
    }
    if (Object.hasOwn(mapping, name)) {
      if (!this.#inherited?.get(mapping)?.delete(name)) throw duplicateKey(this.#tree.startOf(keyRow), name);
      // In a config, a key takes its place from where it is written.
      if (this.#dialect === "config") delete mapping[name];
    }
    setOwn(mapping, name, value);
  }

  #merge(mapping: JsonObject, sources: Json, keyRow: number): void {
    const offset = this.#tree.startOf(keyRow);
    if (Array.isArray(sources) && this.#tree.has(keyRow + 1, ALIAS)) this.#scanner.object("mergedList", offset);
    this.#inherited ??= new Map();
    const inherited = this.#inherited.get(mapping) ?? new Set();
    this.#inherited.set(mapping, inherited);
    for (const source of Array.isArray(sources) ? sources.toReversed() : [sources]) {
      if (!isObject(source)) throw new Fault(offset, "<< takes a mapping or a list of mappings");
      for (const [name, value] of Object.entries(source)) {
        if (!Object.hasOwn(mapping, name)) inherited.add(name);
        if (this.#dialect === "kubectl" || inherited.has(name)) setOwn(mapping, name, value);
      }
    }
  }

  #property(earlier: Properties | undefined): Properties {
    const scanner = this.#scanner;
    const properties = earlier ?? { anchor: undefined, tag: undefined, row: -1, value: undefined, source: "" };
    const kind = scanner.code === BANG ? "tag" : "anchor";
    if (properties[kind] !== undefined) throw new Fault(scanner.at, `a value may have only one ${kind}`);
    properties[kind] = kind === "tag" ? scanner.tag(this.#tagHandles) : scanner.name();
    if (kind === "anchor") this.#anchors = (this.#anchors ?? new Map()).set(properties.anchor, properties);
    properties.row = this.#tree.size;
    return properties;
  }

  #alias(lead: number): Json {
    const [scanner, tree, copier] = [this.#scanner, this.#tree, this.#copier];
    const { at: start } = scanner;
    const name = scanner.name();
    const anchored = this.#anchors?.get(name);
    if (!anchored) {
      throw new Fault(start, `no anchor &${name} comes before this alias`, "If it is text, put it in quotes.");
    }
    if (anchored.value === undefined) throw tooDeep(start, "aliases nest");
    const before = copier.values + copier.keys;
    const value = copier.copy(anchored.value, this.#depth, start);
    this.#aliasedNodes += copier.values + copier.keys - before;
    tree.link(tree.add(ALIAS, lead, start, scanner.end, typeof value === "object" ? null : value), anchored.row);
    // kubectl counts the document as a node too.
    if (isExcessive(tree.size + 1, this.#aliasedNodes)) scanner.object("aliasing", start);
    if (Number.isNaN(value)) this.#notFinite.push(start);
    this.#source = anchored.source;
    this.#tag = anchored.tag;
    return value;
  }

  #blockText(parent: number, lead: number, properties: Properties | undefined): Json {
    const { at: start } = this.#scanner;
    return this.#scalar(0, lead, start, this.#scanner.block(parent), properties);
  }

  #empty(lead: number, properties: Properties | undefined): Json {
    return this.#scalar(PLAIN, lead, this.#scanner.end, "", properties);
  }

  #scalar(traits: number, lead: number, start: number, text: string, properties: Properties | undefined): Json {
    const tag = properties?.tag;
    let value: Scalar | undefined = text;
    if (tag !== undefined) value = resolveTagged(text, tag, this.#dialect);
    else if (traits === PLAIN) value = resolvePlain(text, this.#dialect);
    if (value === undefined) throw new Fault(start, `this value is no ${tag?.replace(STANDARD_TAG, "!!")}`);
    if (Number.isNaN(value)) this.#notFinite.push(start);
    this.#tree.add(properties ? traits | PROPERTIES : traits, lead, start, this.#scanner.end, value);
    this.#source = text;
    this.#tag = tag;
    if (properties) Object.assign(properties, { value, source: text });
    return value;
  }

  #open(traits: number, lead: number, properties: Properties | undefined): number {
    const { at: start } = this.#scanner;
    if (++this.#depth > LIMITS.depth) throw tooDeep(start);
    return this.#tree.add(properties ? traits | PROPERTIES : traits, lead, start, start, null);
  }

  #close(row: number, collection: Json, properties: Properties | undefined): Json {
    this.#depth--;
    this.#tree.close(row, this.#scanner.end);
    if (properties) properties.value = collection;
    return collection;
  }

  /** Why the token cannot follow the node before it. `misplaced` is for one that starts its line. */
  #unexpected(misplaced: string): Fault {
    const { text, at, end, code, indent, lineStart } = this.#scanner;
    const quote = "Put the text in quotes.";
    const [last, lastStart] = [text.charAt(end - 1), this.#tree.startOf(this.#tree.size - 1)];
    const isPlain = this.#tree.has(this.#tree.size - 1, PLAIN) && text.startsWith(this.#source.slice(-1), end - 1);
    if (/[%@`,\]}]/.test(text.charAt(at)) && lastStart === end) {
      return new Fault(at, `unquoted text may not start with ${text[at]}`, quote);
    }
    if (indent !== MID_LINE) return new Fault(at, misplaced);
    if (lastStart === end) return new Fault(at, `a ${text[at]} cannot stand on the line of a key`);
    if (!isPlain && (last === "]" || last === "}")) {
      if (code === COLON) return collectionAsKey(at, last === "]");
      const hint = "Start the next key on a line of its own, or put the text in quotes.";
      return new Fault(at, "nothing but a comment may follow the closing bracket", hint);
    }
    if (lastStart < lineStart) {
      if (isPlain) return new Fault(at, "this key is indented as if it went on with the text above it");
      return new Fault(
        end - 1,
        "this quote closes a text that began on an earlier line",
        "Add the missing quote above.",
      );
    }
    if (isPlain) return new Fault(at, 'unquoted text may not have ": "', quote);
    return new Fault(at, "nothing but a comment may follow this value", "Put all of the text in one pair of quotes.");
  }
}

/** Throws a `Fault` if the text cannot be read. `isKubectl` is the scanner's. */
export function parse(chunk: Chunk, dialect: Dialect, isKubectl: boolean, copier: AliasCopier): Parsed {
  const { text, start = 0 } = chunk;
  const scanner = new Scanner(text, start, isKubectl);
  const found = USUAL_TEXT.test(text) ? -1 : text.slice(start).search(CONTROL);
  const control: Objection | undefined = found < 0 ? undefined : { cause: "control", offset: start + found };
  const zero = control ? text.indexOf("\0", start) : -1;
  if (zero >= 0) throw new Fault(zero, "a null byte is no text");
  const parsed = new Parser(scanner, dialect, copier).document(chunk);
  parsed.objection = chunk.objection ?? control ?? parsed.objection;
  return parsed;
}
