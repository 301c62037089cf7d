import { RE2JS, RE2JSSyntaxException } from "re2js";
import { remembering } from "../common/remembering.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { readPlainPattern } from "./regex/translate.ts";

/** A compiled RE2 pattern. Like Go's, its methods search: they match anywhere unless the pattern is anchored. */
export interface Regex {
  test(text: string): boolean;
  /** The first match, or "" if there is none. */
  find(text: string): string;
  /** At most `limit` matches; all of them if it is negative. */
  findAll(text: string, limit: number): string[];
}

/** The compiled pattern, or Go's error: "error parsing regexp: missing closing ): `(a`". */
export function compileRegex(pattern: string): Regex | string {
  return compilePlain(pattern) ?? compileRe2(pattern);
}

const newPatterns = (): typeof compileRegex => remembering(2000, compileRegex);

/** A schema's `pattern`, compiled once for all the nodes and CRDs that have it. */
export function schemaRegex(pattern: string, kubernetes: Kubernetes): Regex | string {
  return kubernetes.shared(newPatterns)(pattern);
}

/** Most patterns are only checked and never run, so each engine is made ready when a text first needs it. */
function compilePlain(pattern: string): Regex | undefined {
  const translate = readPlainPattern(pattern);
  if (!translate) return undefined;
  let native: RegExp | undefined;
  let maxLength: number | undefined;
  let re2: Regex | undefined;
  const nativeFor = (text: string): RegExp | undefined => {
    if (maxLength === undefined) {
      const translated = translate();
      native = new RegExp(translated.source, "u");
      maxLength = translated.maxLength;
    }
    return text.length > maxLength ? undefined : native;
  };
  const fallback = (): Regex => {
    re2 ??= compileRe2(pattern) as Regex;
    return re2;
  };
  return {
    test: (text) => (nativeFor(text) ?? fallback()).test(text),
    find: (text) => {
      const engine = nativeFor(text);
      return engine ? (engine.exec(text)?.[0] ?? "") : fallback().find(text);
    },
    findAll: (text, limit) => fallback().findAll(text, limit),
  };
}

function compileRe2(pattern: string): Regex | string {
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern);
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    return error.message.includes("regexp: duplicate capture") ? compileUnnamed(pattern) : goWording(error.message);
  }
  const findAll = (text: string, limit: number): string[] => {
    const matcher = compiled.matcher(text);
    const matches: string[] = [];
    for (let end = -1; matches.length !== limit && matcher.find(); end = matcher.end()) {
      // Go leaves out an empty match that touches the match before it.
      if (matcher.end() !== end) matches.push(text.slice(matcher.start(), matcher.end()));
    }
    return matches;
  };
  return { test: (text) => compiled.test(text), find: (text) => findAll(text, 1)[0] ?? "", findAll };
}

/** Go lets two groups have one name, and re2js does not. No rule can read a group, so the names can go. */
function compileUnnamed(pattern: string): Regex | string {
  const unnamed = pattern.replace(/\\.|\(\?P?<\w+>/gs, (piece) => (piece[0] === "(" ? "(" : piece));
  const regex = compileRe2(unnamed);
  return typeof regex === "string" ? regex.replace(`\`${unnamed}\``, () => `\`${pattern}\``) : regex;
}

/** Go quotes the faulty part even when it is empty. */
function goWording(message: string): string {
  return message.endsWith("`") ? message : `${message}: \`\``;
}
