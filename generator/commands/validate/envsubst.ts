import { byteLength, fromUtf8, hex, utf8 } from "../../kube/formats/text.ts";

// The language of Flux's post-build substitution, which is near to that of a shell.

/** Why Flux would fail on a text. */
export class SubstitutionError extends Error {}

/** `hasDefault` says that the expression provides for a variable that is not set. */
export type Variables = (name: string, hasDefault: boolean) => string;

const HEAD = /(#?)([\p{L}\p{Nd}_]+)(:[-=?+]?|=|[,^]{1,2}|\/[/#%]?|##?|%%?|)/uy;
const MAX_DEPTH = 100;

function globPattern(glob: string): RegExp | undefined {
  const literal = (char: string): string => `\\u{${hex(char.codePointAt(0) as number, 1)}}`;
  const source = glob.replace(/\*+|\\(.)|\[(\^?)((?:\\.|[^\]\\])+)\]|./gsu, (token, escaped, negation, members) => {
    if (members)
      return `[${negation}${members.replace(/\\(.)|([^-])/gsu, (_: string, a: string, b: string) => literal(a ?? b))}]`;
    if (token.startsWith("*")) return ".*";
    return token === "?" ? "." : literal(escaped ?? token);
  });
  try {
    return new RegExp(`^${source}$`, "su");
  } catch {
    return undefined;
  }
}

function withoutPrefix(value: string, glob: string, isLongest: boolean): string {
  const pattern = globPattern(glob);
  for (let step = 1; pattern && step <= value.length; step++) {
    const length = isLongest ? value.length + 1 - step : step;
    if (pattern.test(value.slice(0, length))) return value.slice(length);
  }
  return value;
}

/** For a suffix, Flux reverses the pattern letter by letter, so that a class such as `[0-9]` matches nothing. */
function trimmed(value: string, operator: string, glob: string): string {
  const turned = (text: string): string => (operator[0] === "%" ? [...text].reverse().join("") : text);
  return turned(withoutPrefix(turned(value), turned(glob), operator.length === 2));
}

function sliced(value: string, parts: readonly string[]): string {
  if (!parts.every((part) => /^[-+]?\d+$/.test(part))) return value;
  const [offset = 0, length = Number.POSITIVE_INFINITY] = parts.map(Number);
  if (length < 0) throw new SubstitutionError("a length cannot be negative");
  const start = offset < 0 ? Math.max(0, byteLength(value) + offset) : offset;
  return fromUtf8(utf8(value).slice(start, start + length));
}

function replaced(value: string, operator: string, old: string, fresh: string | undefined): string {
  if (operator === "/") return value.replace(old, () => fresh ?? "");
  if (operator === "//") return value.replaceAll(old, () => fresh ?? "");
  if (fresh === undefined) return value;
  if (operator === "/#") return value.startsWith(old) ? fresh + value.slice(old.length) : value;
  return value.endsWith(old) ? value.slice(0, value.length - old.length) + fresh : value;
}

function recased(value: string, operator: string): string {
  const change = (text: string): string => (operator[0] === "," ? text.toLowerCase() : text.toUpperCase());
  if (operator.length === 1) return value.replace(/^./su, change);
  return operator[0] === operator[1] ? change(value) : value;
}

/** Fills in each `${...}`. `$$` stands for `$`, and `$NAME` is left alone. Throws a `SubstitutionError`. */
export function envsubst(text: string, variables: Variables): string {
  let at = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  }

  function expect(pattern: RegExp, what: string): RegExpExecArray {
    const match = take(pattern);
    if (!match) throw new SubstitutionError(`${what} is missing`);
    return match;
  }

  /** Either an expression, or a run of text. */
  function argument(run: RegExp, depth: number): string {
    return take(/\$\{/y) ? expression(depth + 1) : expect(run, "an argument or the closing brace")[0];
  }

  function replacement(value: string, operator: string, depth: number): string {
    const part = (run: RegExp): string =>
      take(/\$\{/y) ? expression(depth + 1) : expect(run, "an argument")[0].replace(/\\([/\\])|\$(\$)/g, "$1$2");
    const old = part(/(?:\\[/\\]|\$\$|(?!\$\{)[^/])+/y);
    expect(/\/+/y, "the slash before the replacement");
    return replaced(value, operator, old, text[at] === "}" ? undefined : part(/(?:\$\$|(?!\$\{)[^}])+/y));
  }

  function operate(name: string, operator: string, depth: number): string {
    const toBrace = /(?:(?!\$\{)[^}])+/y;
    // Flux takes `:?` and `:+` for `:-` too.
    if (/^(?::.|=)$/.test(operator)) {
      let fallback = "";
      while (text[at] !== "}") fallback += argument(toBrace, depth);
      return variables(name, true) || fallback;
    }
    const value = variables(name, false);
    if (operator === "") return value;
    if (operator.startsWith("/")) return replacement(value, operator, depth);
    if (/^[#%]/.test(operator)) return trimmed(value, operator, argument(toBrace, depth));
    if (operator !== ":") return recased(value, operator);
    const offset = argument(/(?:(?!\$\{)[^:}])+/y, depth);
    return sliced(value, take(/:+/y) ? [offset, argument(toBrace, depth)] : [offset]);
  }

  /** What follows a `${`. */
  function expression(depth: number): string {
    if (depth > MAX_DEPTH) throw new SubstitutionError("the expressions are nested too deeply");
    const [, isLength, name = "", operator = ""] = expect(HEAD, "the name of a variable");
    if (isLength && operator) throw new SubstitutionError("a length takes no operator");
    const result = operate(name, operator, depth);
    expect(/\}/y, "the closing brace");
    return isLength ? String(byteLength(result)) : result;
  }

  let result = "";
  while (at < text.length) {
    if (take(/\$\{/y)) result += expression(0);
    else result += take(/\$\$/y) ? "$" : take(/\$?[^$]*/y)?.[0];
  }
  return result;
}
