import { spawnSync } from "node:child_process";
import { posix } from "node:path";
import { error, InputError } from "../common/diagnostic.ts";
import { MANIFEST_EXTENSION } from "../workspace/find.ts";
import { describeFailure } from "./failure.ts";
import { decodeText } from "./text.ts";

interface GitObject {
  id: string;
  type: string;
}

interface GitFile {
  file: string;
  text: string;
}

const LINK_MODE = "120000";
const MAX_OUTPUT_BYTES = 2 ** 28;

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

/** The files of one revision. Git is given the ids of objects, never the user's text as an argument of its own. */
class Revision {
  readonly #name: string;
  readonly #tree: string;
  readonly #visited = new Set<string>();

  constructor(name: string) {
    if (name === "" || name.startsWith("-")) {
      throw refusal(`${JSON.stringify(name)} is not a git revision`, "Write REV:PATH, as in origin/main:crds.");
    }
    const tree = git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{tree}`])
      ?.toString()
      .trim();
    if (!tree || !/^[0-9a-f]+$/.test(tree)) {
      throw refusal(`git knows no revision ${JSON.stringify(name)}`, "In a shallow clone, fetch it first.");
    }
    this.#name = name;
    this.#tree = tree;
  }

  /** What a path leads to, links followed. */
  find(path: string): GitObject | undefined {
    if (/[\r\n]/.test(path)) return undefined;
    const answer = git(["cat-file", "--batch-check", "--follow-symlinks"], `${this.#tree}:${path}\n`);
    const [, id, type] = /^([0-9a-f]+) (blob|tree) \d+\n$/.exec(answer?.toString() ?? "") ?? [];
    return id && type ? { id, type } : undefined;
  }

  /** A file, or the YAML and JSON files under a folder. What is reached twice is read once. */
  files(path: string, { id, type }: GitObject): GitFile[] {
    if (this.#visited.has(id)) return [];
    this.#visited.add(id);
    if (type === "blob") {
      const file = `${this.#name}:${path}`;
      return [{ file, text: decodeText(file, git(["cat-file", "blob", id]) ?? Buffer.alloc(0)) }];
    }
    const entries = git(["ls-tree", "-r", "-z", "--full-tree", id])?.toString().split("\0").slice(0, -1) ?? [];
    return entries.flatMap((entry) => {
      const [, mode, kind = "", child = "", name = ""] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(entry) ?? [];
      if (name.split("/").includes("node_modules")) return [];
      const inner = path === "" ? name : `${path.replace(/\/$/, "")}/${name}`;
      const found = mode === LINK_MODE ? this.find(inner) : { id: child, type: kind };
      if (found?.type === "tree") return this.files(inner, found);
      if (!MANIFEST_EXTENSION.test(name) || kind !== "blob") return [];
      if (!found) throw refusal(`${this.#name}:${inner} is a link that leads nowhere in that revision`);
      return this.files(inner, found);
    });
  }
}

/** Reads `REV:PATH`. As in git, the path starts at the top of the repository unless it starts with a dot. */
export function readRevision(argument: string): GitFile[] {
  // A colon between braces belongs to the revision, as in HEAD@{yesterday 10:00}.
  const colon = /^(?:[^:{]|\{[^}]*\})*(?=:)/.exec(argument)?.[0].length ?? argument.indexOf(":");
  const [name, written] = [argument.slice(0, colon), argument.slice(colon + 1)];
  const revision = new Revision(name);
  const isRelative = /^\.\.?(?:\/|$)/.test(written);
  const folder = isRelative ? (git(["rev-parse", "--show-prefix"])?.toString().replace(/\n$/, "") ?? "") : "";
  const path = posix.join(folder, written).replace(/\/$/, "").replace(/^\.$/, "");
  const found = /^\.\.(?:\/|$)/.test(path) ? undefined : revision.find(path);
  if (!found) {
    throw refusal(
      `there is no file or folder ${JSON.stringify(path)} in the revision ${JSON.stringify(name)}`,
      `The path starts at the top of the repository, or with ./ at the working folder. It cannot be a glob.`,
    );
  }
  return revision.files(path, found);
}
