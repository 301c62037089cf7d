import { printComment, type Tag } from "./comments.ts";
import { printUnion, propertyName, quote } from "./literals.ts";
import { storedName } from "./names.ts";
import { differsWhenStored, type Field, type Shape } from "./shapes.ts";

export interface Declaration {
  name: string;
  text: string;
}

/** The members that the compiler sees on every object. */
const INHERITED = new Set([
  "constructor",
  "hasOwnProperty",
  "isPrototypeOf",
  "propertyIsEnumerable",
  "toLocaleString",
  "toString",
  "valueOf",
]);

function printField(name: string, members: readonly string[], isRequired: boolean): string {
  const inherited = !isRequired && INHERITED.has(name) ? [`crdsmith.Inherited<${quote(name)}>`] : [];
  return `${printUnion(`  ${propertyName(name)}${isRequired ? "" : "?"}:`, [...members, ...inherited])}\n`;
}

function writtenField({ name, type, comment, isRequired }: Field): string {
  return printComment(comment, "  ") + printField(name, type.written, isRequired);
}

/** A shape as written and, where that differs, as stored. The stored type lists only the difference. */
export function declarationsOf(shape: Shape, extraTags: readonly Tag[] = []): Declaration[] {
  const { name, comment, fields } = shape;
  const body = fields.map(writtenField).join("") + (shape.isOpen ? "  [key: string]: unknown;\n" : "");
  const heading = printComment({ text: comment.text, tags: [...comment.tags, ...extraTags] });
  const written = { name, text: `${heading}export interface ${name} {\n${body}}` };
  const changes = fields
    .filter(differsWhenStored)
    .map((field) => printField(field.name, field.type.stored, field.isStored));
  if (changes.length === 0) return [written];
  const stored = storedName(name);
  const storedHeading = printComment({ text: "As stored, with its defaults present.", tags: [...extraTags] });
  return [
    written,
    { name: stored, text: `${storedHeading}export interface ${stored} extends ${name} {\n${changes.join("")}}` },
  ];
}
