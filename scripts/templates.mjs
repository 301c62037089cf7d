import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function readTemplates() {
  const folder = join(root, "templates");
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return paths.map((path) => [relative(folder, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]);
}

/** The module `#templates`, through which the library has its templates without reading the disk. */
export function templatesModule(templates = readTemplates()) {
  return `export default ${JSON.stringify(Object.fromEntries(templates))};\n`;
}
