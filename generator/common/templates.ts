import Handlebars from "handlebars";
import texts from "#templates";

/** Handlebars compiles each when it is first filled in. */
const TEMPLATES = new Map(
  Object.entries(texts).map(([name, text]) => [name, Handlebars.compile(text, { noEscape: true, strict: true })]),
);

/**
 * Fills in a file of `templates/`. Nothing is escaped, so each value must come quoted for the target language.
 * A name that `values` lacks is an error. The single-file build does the same ahead of time, in scripts/bundle.mjs.
 */
export function renderTemplate(name: string, values: object): string {
  return (TEMPLATES.get(name) as Handlebars.TemplateDelegate)(values);
}
