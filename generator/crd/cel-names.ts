import { RESERVED_WORDS } from "../cel/syntax/parser.ts";

const WORD_FOR: Readonly<Record<string, string>> = { __: "underscores", ".": "dot", "-": "dash", "/": "slash" };

/** The name by which a rule reaches a property, such as `a__dash__b` for `a-b`; none if no rule can. */
export function escapeProperty(name: string): string | undefined {
  if (RESERVED_WORDS.has(name)) return `__${name}__`;
  if (!/^[A-Za-z_./-][\w./-]*$/.test(name)) return undefined;
  return name.replace(/__|[-./]/g, (symbol) => `__${WORD_FOR[symbol]}__`);
}

/** The property that a rule means by a name; none if the name holds an unknown escape. */
export function unescapeProperty(name: string): string | undefined {
  if (!name.includes("__")) return name;
  if (name.startsWith("__") && name.endsWith("__") && RESERVED_WORDS.has(name.slice(2, -2))) return name.slice(2, -2);
  let known = true;
  const property = name.replace(/__([^_]+)__/g, (_, word: string) => {
    const symbol = Object.keys(WORD_FOR).find((key) => WORD_FOR[key] === word);
    known &&= symbol !== undefined;
    return symbol ?? "";
  });
  return known ? property : undefined;
}
