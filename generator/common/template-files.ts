import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** The text of a file in the package's `templates/`. */
export function templateText(name: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`crdsmith/templates/${name}`), "utf8");
}
