import type { Code } from "../common/codes/index.ts";
import { isObject, type Json, type JsonObject, setOwn } from "../common/json.ts";
import { type Dialect, MERGE_MARK } from "./dialects.ts";
import { LIMITS } from "./limits.ts";

/** What js-yaml makes of a mapping that is used as a key, as in Helm's `{{ .Values.name }}`. */
const MAPPING_AS_KEY = "[object Object]";

export class ExpansionError extends Error {
  readonly code: Code;
  readonly path: (string | number)[] = [];

  constructor(code: Code, message: string) {
    super(message);
    this.code = code;
  }
}

/** What aliases may still add. The documents of a file share one, so that many small ones cannot add up. */
export class AliasBudget {
  values: number = LIMITS.aliasedValues;
  /** An aliased text cannot be told from a written one, so the file's own length is allowed on top. */
  characters: number;

  constructor(fileLength: number) {
    this.characters = fileLength + LIMITS.aliasedCharacters;
  }
}

/** A `*` that does not go on from a word, a quote or a closing bracket, as it does in a pattern. */
const ALIAS = /\*(?<![\w\])}"'.\\]\*)\S/;
/** Any `&` but those of a rule's ` && `. That could be an anchor too, whose alias is `*&`. */
const ANCHOR = /&(?<! &(?=& ))(?<! &&(?= ))|\*&/;

export function mayHaveAlias(text: string): boolean {
  return text.includes("*") && ALIAS.test(text) && ANCHOR.test(text);
}

function isPlain(node: unknown): boolean {
  if (typeof node === "string") return !node.startsWith(MERGE_MARK);
  if (typeof node !== "object" || node === null) return node !== undefined && !Number.isNaN(node);
  if (Array.isArray(node)) return node.every(isPlain);
  for (const key in node) {
    if (key === MAPPING_AS_KEY || key.startsWith(MERGE_MARK) || !isPlain((node as JsonObject)[key])) return false;
  }
  return true;
}

/** Whether what was parsed from a text is plain JSON already, as most documents are. */
export function needsNoExpansion(text: string, parsed: unknown): parsed is Json {
  return !mayHaveAlias(text) && isPlain(parsed);
}

/** Turns a parsed document into plain JSON: aliases become copies, and merge keys are applied. */
export function expand(parsed: unknown, budget: AliasBudget, dialect: Dialect): Json {
  const seen = new Set<object>();

  function copyChild(node: unknown, step: string | number, depth: number): Json {
    try {
      return copy(node, depth + 1);
    } catch (thrown) {
      if (thrown instanceof ExpansionError) thrown.path.unshift(step);
      throw thrown;
    }
  }

  function merge(target: JsonObject, sources: Json, own: JsonObject): void {
    for (const source of Array.isArray(sources) ? sources.toReversed() : [sources]) {
      if (!isObject(source)) throw new ExpansionError("yaml-syntax", "<< takes a mapping or a list of mappings");
      for (const [key, value] of Object.entries(source)) {
        // JavaScript lists numeric keys first, so where one stood is not known; `<<` nearly always leads.
        const mergeWins = dialect === "kubectl" && !/^\d+$/.test(key);
        if (mergeWins || !Object.hasOwn(own, key)) setOwn(target, key, value);
      }
    }
  }

  function copyMapping(node: JsonObject, depth: number): JsonObject {
    const result: JsonObject = {};
    for (const key of Object.keys(node)) {
      if (key === MAPPING_AS_KEY) throw new ExpansionError("yaml-syntax", "a mapping cannot be a key");
      budget.characters -= key.length;
      if (key.startsWith(MERGE_MARK)) merge(result, copyChild(node[key], "<<", depth), node);
      else setOwn(result, key, copyChild(node[key], key, depth));
    }
    return result;
  }

  function copy(node: unknown, depth: number): Json {
    if (budget.values < 0 || budget.characters < 0) {
      const limit = `${LIMITS.aliasedValues} values or ${LIMITS.aliasedCharacters} characters`;
      throw new ExpansionError("limit-exceeded", `aliases expand to more than the limit of ${limit}`);
    }
    if (typeof node === "string") {
      budget.characters -= node.length;
      return node.startsWith(MERGE_MARK) ? "<<" : node;
    }
    if (Number.isNaN(node)) throw new ExpansionError("yaml-syntax", "JSON has no infinity or NaN; quote the value");
    if (typeof node !== "object" || node === null) return (node ?? null) as Json;
    if (depth > LIMITS.depth) {
      throw new ExpansionError("limit-exceeded", `aliases nest deeper than the limit of ${LIMITS.depth} levels`);
    }
    if (seen.has(node)) budget.values -= Object.keys(node).length + 1;
    else seen.add(node);
    if (Array.isArray(node)) return node.map((item, index) => copyChild(item, index, depth));
    return copyMapping(node as JsonObject, depth);
  }

  return copy(parsed, 0);
}
