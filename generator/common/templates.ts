import Handlebars from "handlebars";
import { templateText } from "./template-files.ts";

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/**
 * Fills in a file of `templates/`. Nothing is escaped, so each value must come quoted for the target language.
 * A name that `values` lacks is an error. The single-file build does the same ahead of time, in scripts/bundle.mjs.
 */
export function renderTemplate(name: string, values: object): string {
  let template = compiled.get(name);
  if (!template) {
    template = Handlebars.compile(templateText(name), { noEscape: true, strict: true });
    compiled.set(name, template);
  }
  return template(values);
}
