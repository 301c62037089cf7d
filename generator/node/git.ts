import { spawnSync } from "node:child_process";
import { posix } from "node:path";
import { error, InputError } from "../common/diagnostic.ts";
import { describeFailure } from "./failure.ts";
import { GitTree, MAX_OUTPUT_BYTES } from "./git-tree.ts";

function refusal(message: string, hint?: string): InputError {
  return new InputError(error("git", message, { hint }));
}

/** Runs git without a shell. Its output, or none if it ends with status 1, which is its quiet "no". */
function git(args: readonly string[], input = ""): Buffer | undefined {
  const { error: problem, status, stdout, stderr } = spawnSync("git", args, { input, maxBuffer: MAX_OUTPUT_BYTES });
  if (status === 0 && !problem) return stdout;
  if (status === 1) return undefined;
  const said = stderr
    ?.toString()
    .trim()
    .split("\n")[0]
    ?.replace(/^fatal: /, "");
  throw refusal(
    `cannot read from git: ${said || `running it failed: ${describeFailure(problem ?? "it was stopped")}`}`,
  );
}

function treeOf(name: string): GitTree {
  if (name === "" || name.startsWith("-")) {
    throw refusal(`${JSON.stringify(name)} is not a git revision`, "Write REV:PATH, as in origin/main:crds.");
  }
  const tree = git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{tree}`])
    ?.toString()
    .trim();
  if (!tree || !/^[0-9a-f]+$/.test(tree)) {
    throw refusal(`git knows no revision ${JSON.stringify(name)}`, "In a shallow clone, fetch it first.");
  }
  return new GitTree(async (args, input) => git(args, input) ?? Buffer.alloc(0), name, tree);
}

/** Reads `REV:PATH`. As in git, the path starts at the top of the repository unless it starts with a dot. */
export async function readRevision(argument: string): Promise<{ file: string; text: string }[]> {
  // A colon between braces belongs to the revision, as in HEAD@{yesterday 10:00}.
  const colon = /^(?:[^:{]|\{[^}]*\})*(?=:)/.exec(argument)?.[0].length ?? argument.indexOf(":");
  const [name, written] = [argument.slice(0, colon), argument.slice(colon + 1)];
  const tree = treeOf(name);
  const isRelative = /^\.\.?(?:\/|$)/.test(written);
  const folder = isRelative ? (git(["rev-parse", "--show-prefix"])?.toString().replace(/\n$/, "") ?? "") : "";
  const path = posix.join(folder, written).replace(/\/$/, "").replace(/^\.$/, "");
  const found = /^\.\.(?:\/|$)/.test(path) ? undefined : await tree.find(path);
  if (!found) {
    throw refusal(
      `there is no file or folder ${JSON.stringify(path)} in the revision ${JSON.stringify(name)}`,
      `The path starts at the top of the repository, or with ./ at the working folder. It cannot be a glob.`,
    );
  }
  const files = await tree.read(await tree.files(path, found));
  return files.map((one) => ({ file: `${name}:${one.name}`, text: one.text }));
}
