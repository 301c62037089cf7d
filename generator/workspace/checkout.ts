import { InputErrors } from "../common/input-errors.ts";
import type { Host } from "./host.ts";
import { readText } from "./read.ts";

/** The top of the git checkout that a real folder lies in, though the folder may not exist yet. */
export function checkoutOf(host: Host, folder: string): string | undefined {
  const { join, dirname } = host.path;
  if (new InputErrors().attempt(() => host.disk.stat(join(folder, ".git")))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(host, dirname(folder));
}

/** Where git keeps what belongs to one checkout. In a worktree or a submodule, `.git` is a file that names it. */
export function gitFolderOf(host: Host, top: string): string | undefined {
  const path = host.path.join(top, ".git");
  if (host.disk.stat(path)?.isFolder) return path;
  const named = /^gitdir: (.+)/.exec(new InputErrors().attempt(() => readText(host, path)) ?? "")?.[1];
  const folder = named && host.path.resolve(top, named);
  return folder && host.disk.stat(folder)?.isFolder ? folder : undefined;
}

/** What git holds of a file that is as git left it: its committed text, or the sides of a merge. Otherwise nothing. */
export async function heldByGit(host: Host, path: string, text: string): Promise<string[]> {
  const real = host.disk.realPath(path);
  const top = checkoutOf(host, host.path.dirname(real));
  return top ? (await host.git()).held(top, real, text) : [];
}

/** A file's text on each side of a merge, rebase or pick that is under way. Otherwise git is not started. */
export async function mergeSidesOf(host: Host, path: string): Promise<string[]> {
  const real = host.disk.realPath(path);
  const top = checkoutOf(host, host.path.dirname(real));
  const folder = top && gitFolderOf(host, top);
  const heads = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];
  const mayBeMerging = folder && heads.some((head) => host.disk.stat(host.path.join(folder, head)));
  return top && mayBeMerging ? (await host.git()).sides(top, real) : [];
}

/** Of some real paths, those that git ignores, and those that lie in no checkout. */
export async function neverCommitted(host: Host, paths: readonly string[]): Promise<Set<string>> {
  const tops = new Map<string, string | undefined>();
  const byTop = new Map<string | undefined, string[]>();
  for (const path of paths) {
    const folder = host.path.dirname(path);
    if (!tops.has(folder)) tops.set(folder, checkoutOf(host, folder));
    const top = tops.get(folder);
    if (!byTop.get(top)?.push(path)) byTop.set(top, [path]);
  }
  const git = await host.git();
  return new Set([...byTop].flatMap(([top, some]) => (top ? git.ignored(top, some) : some)));
}

const CONFLICT =
  /^<{7,}(?: .*)?\r?\n([\s\S]*?)(?:^\|{7,}(?: .*)?\r?\n[\s\S]*?)?^={7,}\r?\n([\s\S]*?)^>{7,}(?: .*)?(?:\r?\n|$)/gm;

/** Our side and their side of a text with git's conflict markers; nothing for any other text. */
export function conflictSides(text: string): string[] {
  const sides = text.includes("<<<<<<<") ? ["$1", "$2"].map((side) => text.replace(CONFLICT, side)) : [];
  return sides.filter((side) => side !== text);
}
