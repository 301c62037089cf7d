import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./templates.mjs";

/** A bundle is copied into other repositories, and the licences of the packages in it ask to go along. */
export function licenceNotices({ outputs }) {
  const inputs = Object.values(outputs).flatMap((output) => Object.entries(output.inputs));
  const paths = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([path]) => path);
  const folders = new Set(paths.flatMap((path) => /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    const text = readFileSync(join(root, folder, file), "utf8").replaceAll("\r\n", "\n");
    return `${folder.split("node_modules/").at(-1)}\n\n${text}`;
  });
  return `/*!\ncrdsmith is licensed under Apache-2.0. It includes:\n\n${notices.join("\n").replaceAll("*/", "* /")}*/\n`;
}
