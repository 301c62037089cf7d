import { spawnSync } from "node:child_process";
import { relative, sep } from "node:path";
import { withLineFeeds } from "../workspace/file-change.ts";
import type { Git } from "../workspace/host.ts";
import { LIMITS } from "../yaml/limits.ts";

/** Undefined if git says no, fails or is not there. */
function ask(top: string, args: readonly string[], input = ""): string | undefined {
  // A hook has these set for its own repository, and an output may lie in another.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...env } = process.env;
  const { status, stdout } = spawnSync("git", args, {
    cwd: top,
    env,
    input,
    encoding: "utf8",
    maxBuffer: LIMITS.fileBytes,
  });
  return status === 0 ? stdout : undefined;
}

function nameIn(top: string, path: string): string {
  return relative(top, path).replaceAll(sep, "/");
}

/** The commit that is being merged, picked, reverted or rebased. REBASE_HEAD may outlast its rebase. */
function incomingHead(top: string): string | undefined {
  const isDetached = ask(top, ["symbolic-ref", "--quiet", "HEAD"]) === undefined;
  const heads = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", ...(isDetached ? ["REBASE_HEAD"] : [])];
  return heads.find((head) => ask(top, ["rev-parse", "--quiet", "--verify", head]));
}

function textsOf(top: string, path: string, revisions: readonly string[]): string[] {
  return revisions.flatMap((revision) => ask(top, ["cat-file", "--filters", `${revision}:${nameIn(top, path)}`]) ?? []);
}

/** False once someone has typed a line of their own into a conflict, since git does not have that line. */
function isMergedFrom(sides: readonly string[], text: string): boolean {
  const linesOf = (whole: string): string[] => whole.split("\n").map((line) => line.trim());
  const known = new Set(sides.flatMap(linesOf));
  return linesOf(text).every((line) => line === "" || known.has(line) || /^([<|=>])\1{6}/.test(line));
}

export const nodeGit: Git = {
  sides(top, path) {
    const incoming = incomingHead(top);
    return incoming ? textsOf(top, path, ["HEAD", incoming]) : [];
  },

  ignored(top, paths) {
    // The dot keeps a name that starts with a colon from being read as an order.
    const byName = new Map(paths.map((path) => [`./${nameIn(top, path)}`, path]));
    const answer = ask(top, ["check-ignore", "-z", "--stdin"], [...byName.keys()].join("\0")) ?? "";
    return answer.split("\0").flatMap((name) => byName.get(name) ?? []);
  },

  // It compares texts, since `git status` passes over a file that is marked as unchanged.
  held(top, path, text) {
    const textsIn = (...revisions: string[]): string[] => textsOf(top, path, revisions);
    const isSame = (other: string): boolean => withLineFeeds(other) === withLineFeeds(text);
    const committed = textsIn("HEAD");
    if (committed.some(isSame)) return committed;
    const staged = textsIn(":0");
    if (staged.length === 0) {
      const sides = textsIn(":2", ":3");
      return isMergedFrom([...sides, ...textsIn(":1")], text) ? sides : [];
    }
    if (!staged.some(isSame)) return [];
    // What is only staged is lost with the next `git add`, so it counts only as the work of a merge.
    const [incoming, isByGit] = [incomingHead(top), textsIn("AUTO_MERGE").some(isSame)];
    if (!incoming && !isByGit && !ask(top, ["ls-files", "--unmerged"])) return [];
    const sides = [...committed, ...(incoming ? textsIn(incoming) : [])];
    return isByGit && incoming && sides.length > 0 ? sides : [...sides, text];
  },
};
