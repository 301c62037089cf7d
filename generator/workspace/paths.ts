import type { Host } from "./host.ts";

export const STDIN = "-";
export const STDIN_NAME = "<stdin>";

export function portable({ path: { sep } }: Host, path: string): string {
  return path.replaceAll(sep, "/");
}

export function isInside({ path: { relative, sep, isAbsolute } }: Host, folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** How a file is named in a report: from the working folder if it lies there. */
export function displayName(host: Host, path: string): string {
  if (path === STDIN) return STDIN_NAME;
  const here = host.path.resolve() + host.path.sep;
  const resolved = host.path.resolve(path);
  if (resolved.startsWith(here)) return portable(host, resolved.slice(here.length));
  return portable(host, isInside(host, ".", path) ? host.path.relative(".", path) || "." : path);
}

/** A file's name without its folder and extension. */
export function stemOf({ path: { basename, extname } }: Host, path: string): string {
  const name = basename(path);
  return name.slice(0, name.length - extname(name).length);
}

/** One letter before the colon is a Windows drive. */
export function isUrl(text: string): boolean {
  return /^[a-z][a-z\d+]+:\/\//i.test(text);
}
