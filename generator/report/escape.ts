import { unicodeEscape } from "../common/escape.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const HIDDEN = /(?![\t\n]|\r\n)[\0-\x1f\x7f-\x9f\uD800-\uDFFF\uFFFE\uFFFF\u202A-\u202E\u2066-\u2069]/gu;

/** Spells out control characters, which would steer a terminal and which XML cannot hold. Keeps tabs and line ends. */
export function visible(text: string): string {
  return text.replace(HIDDEN, unicodeEscape);
}

/** For what must stay on one line, such as a file's name. */
export function oneLine(text: string): string {
  return visible(text.replaceAll("\n", "\\n"));
}

/**
 * Spells out one character of what a CI runner would obey in its log: GitHub's `::` after any indentation, and `##[` or
 * Azure's `##vso[` anywhere in a line. In JSON the value stays the same.
 */
export function withoutCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, "$1\\u003a").replace(/(##[a-z]*)\[/g, "$1\\u005b");
}

/** Text for a paragraph or a table cell. It makes no link, mention, emphasis or HTML. */
export function markdownText(text: string): string {
  return visible(text.replaceAll("\r\n", "\n"))
    .replace(/[\\`*_[\]|~$#]/g, "\\$&")
    .replace(/[&<>]/g, (character) => ENTITIES[character] as string)
    .replaceAll("@", "&#64;")
    .replaceAll("\n", "<br>");
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

/** Inline code for a table cell, where even code needs its pipes escaped. */
export function markdownCode(text: string): string {
  const content = oneLine(text).replaceAll("|", "\\|");
  const fence = fenceFor(content, 1);
  const padding = /^[` ]|[` ]$|^$/.test(content) ? " " : "";
  return `${fence}${padding}${content}${padding}${fence}`;
}

/** A fenced block that nothing in the text can close. */
export function markdownBlock(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${visible(text.replaceAll("\r\n", "\n")).replace(/\n$/, "")}\n${fence}`;
}

export function xmlText(text: string): string {
  return visible(text).replace(/[&<>"']/g, (character) => ENTITIES[character] as string);
}

export function xmlAttribute(text: string): string {
  return xmlText(text).replace(/\r?\n/g, "&#10;").replaceAll("\t", "&#9;");
}

export function githubMessage(text: string): string {
  return withoutCommands(visible(text)).replace(/[%\r\n]/g, encodeURIComponent);
}

export function githubProperty(text: string): string {
  return githubMessage(text).replace(/[:,]/g, encodeURIComponent);
}
