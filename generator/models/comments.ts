import { stringifyJson } from "../common/json.ts";
import type { Structural } from "../crd/structural.ts";
import { escapeUnprintable, LINE_WIDTH } from "./literals.ts";

/** A doc comment. The tags' names are ours; all other text may be anyone's. */
export interface Comment {
  text: string;
  tags: Tag[];
}

export type Tag = readonly [name: string, text: string];

const LENGTH_BOUNDS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"] as const;

export function descriptionOf({ schema }: Structural): string {
  return [schema.description, schema.title].find((text) => typeof text === "string") ?? "";
}

/** The fields to choose among, if each branch says no more than which ones it requires. */
function choiceOf(branches: readonly Structural[]): string | undefined {
  const isChoice = branches.every(({ schema, required }) => required.length > 0 && Object.keys(schema).length === 1);
  return (isChoice && branches.map(({ required }) => required.join(" and ")).join(", ")) || undefined;
}

/** What a node demands beyond its type. */
export function tagsOf(node: Structural): Tag[] {
  const { schema } = node;
  const tags: Tag[] = [];
  const add = (name: string, value: string | number | bigint | undefined): void => {
    if (value !== undefined && value !== "") tags.push([name, String(value)]);
  };
  if (node.default !== undefined) add("default", stringifyJson(node.default));
  add("format", node.format);
  if (node.minimum !== undefined) add(node.exclusiveMinimum ? "exclusiveMinimum" : "minimum", schema.minimum);
  if (node.maximum !== undefined) add(node.exclusiveMaximum ? "exclusiveMaximum" : "maximum", schema.maximum);
  add("multipleOf", node.multipleOf);
  for (const bound of LENGTH_BOUNDS) add(bound, node[bound]);
  add("pattern", node.pattern);
  if (node.listType === "set") add("unique", "items");
  if (node.listType === "map") add("unique", `by ${node.listMapKeys.join(", ")}`);
  add("exactlyOneOf", choiceOf(node.oneOf));
  add("atLeastOneOf", choiceOf(node.anyOf));
  for (const { message, rule } of node.rules) add("rule", message || rule);
  return tags;
}

/** Keeps text from ending the comment, and from being read as a tag or a directive to the compiler. */
export function commentLines(text: string): string[] {
  const plain = text
    .trim()
    .replaceAll("*/", "*\\/")
    .replace(/(?<![\w\\[-])@(?=\w)/g, "\\@");
  return plain === "" ? [] : plain.split(/\r\n?|[\n\u2028\u2029]/).map((line) => escapeUnprintable(line.trimEnd()));
}

/** The comment with a newline after it, or nothing if it says nothing. */
export function printComment({ text, tags }: Comment, margin = ""): string {
  const lines = commentLines(text);
  for (const [name, value] of tags) {
    const [first = "", ...rest] = commentLines(value);
    lines.push(`@${name} ${first}`.trimEnd(), ...rest);
  }
  if (lines.length === 0) return "";
  const short = `${margin}/** ${lines[0]} */`;
  if (lines.length === 1 && short.length <= LINE_WIDTH) return `${short}\n`;
  return `${margin}/**\n${lines.map((line) => `${margin} *${line && " "}${line}\n`).join("")}${margin} */\n`;
}
