import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { maskCredentials, withoutCredentials } from "../../common/credentials.ts";
import { FetchError, type Fetcher, type RepositoryRequest } from "../../workspace/host.ts";
import { describeFailure } from "../failure.ts";
import { type GitFile, GitTree, MAX_OUTPUT_BYTES, type RunGit } from "../git-tree.ts";
import { ifPossible } from "../if-possible.ts";
import { limited, type Transfer } from "./transfer.ts";

// A commit is fetched into an empty, bare repository and read from its objects. With no checkout, there is no hook,
// filter or submodule to run, and a link is only a name in the commit's tree.

const PROTOCOLS = ["file", "git", "http", "https", "ssh"];
/** A hook has these set for its own repository. */
const OF_ANOTHER_REPOSITORY =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|QUARANTINE_PATH|.*OBJECT_DIRECTOR.*)$/;
const FETCH = ["fetch", "--progress", "--no-tags", "--no-recurse-submodules", "--filter=blob:none"];
const NO_SUCH_REF = /couldn't find remote ref|not our ref|unadvertised object/;

function environment({ silentSeconds }: Transfer): NodeJS.ProcessEnv {
  const allowed = process.env.GIT_ALLOW_PROTOCOL?.split(":") ?? PROTOCOLS;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name))),
    GIT_ALLOW_PROTOCOL: PROTOCOLS.filter((one) => allowed.includes(one)).join(":"),
    GIT_TERMINAL_PROMPT: "0",
    // Git's helper for HTTP outlives a git that is stopped.
    GIT_HTTP_LOW_SPEED_LIMIT: "1",
    GIT_HTTP_LOW_SPEED_TIME: String(Math.ceil(silentSeconds) + 1),
    LC_ALL: "C",
  };
}

/** What git said, less its progress and its general advice. */
function causeIn(stderr: string, repository: string): string {
  const lines = stderr
    .replaceAll(repository, "the repository")
    .replaceAll(withoutCredentials(repository), "the repository")
    .split(/[\r\n]+/)
    .filter((line) => /^(?:fatal|error|ssh):|denied|verification failed/i.test(line));
  return maskCredentials(lines[0] ?? "git failed").replace(
    /^(?:fatal|error): (?:repository (?='the repository))?|'(?=the repository)|(?<=the repository)\/?'/g,
    "",
  );
}

function gitIn(folder: string, repository: string, transfer: Transfer): RunGit {
  const settings = [
    `core.hooksPath=${join(folder, "none")}`,
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.unpackLimit=1",
  ];
  const start = [`--git-dir=${folder}`, ...settings.flatMap((setting) => ["-c", setting])];
  const options = { env: environment(transfer), signal: transfer.signal, maxBuffer: MAX_OUTPUT_BYTES };
  return (args, input = "") =>
    new Promise((resolve, reject) => {
      const child = execFile("git", [...start, ...args], { ...options, encoding: "buffer" }, (problem, out, said) => {
        for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
        transfer.heard();
        if (!problem) resolve(out);
        else if (typeof problem.code === "number") reject(failure(causeIn(said.toString(), repository)));
        else reject(new FetchError(`running git failed: ${problem.signal ?? describeFailure(problem)}`));
      });
      for (const pipe of [child.stdout, child.stderr]) pipe?.on("data", () => transfer.heard());
      // A git that stops reading says why.
      child.stdin?.on("error", () => {}).end(input);
    });
}

function failure(cause: string): FetchError {
  if (!NO_SUCH_REF.test(cause)) return new FetchError(cause);
  const hint = "Name a tag or a branch, or give a commit in full.";
  return new FetchError("the repository has no such ref", "source-missing", hint);
}

/** A branch is meant to move on, so it gives the commit that is pinned. A tag gives whatever it is now. */
async function fetchCommit(git: RunGit, folder: string, { ref, pinned }: RepositoryRequest): Promise<string> {
  const commitOf = async (wanted: string): Promise<string> => {
    await git([...FETCH, "--depth=1", "origin", wanted]);
    return (await git(["rev-parse", "--verify", "FETCH_HEAD^{commit}"])).toString().trim();
  };
  const commit = await commitOf(ref);
  const isTag = /^\w+\t[^\t]*\ttag '/.test(readFileSync(join(folder, "FETCH_HEAD"), "utf8"));
  if (pinned === undefined || pinned === commit || isTag || commit === ref.toLowerCase()) return commit;
  return commitOf(pinned).catch((thrown) => {
    if (!(thrown instanceof FetchError) || thrown.code !== "source-missing") throw thrown;
    throw new FetchError(`the repository no longer has the commit ${pinned}, which the lock pins`, "source-changed");
  });
}

/** `*` and `?` stay within a name, `**` spans folders, and `{a,b}` is either. A folder that fits brings its files. */
function globTest(glob: string): (path: string) => boolean {
  const meanings: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const translate = (text: string): string =>
    text.replace(/\*\*\/?|\{[^{}]*\}|\W/g, (part) =>
      /^\{./.test(part)
        ? `(?:${part.slice(1, -1).split(",").map(translate).join("|")})`
        : (meanings[part] ?? `\\${part}`),
    );
  const pattern = new RegExp(`^${translate(glob)}(?:/|$)`, "s");
  return (path) => pattern.test(path);
}

async function filesAt(tree: GitTree, path: string): Promise<GitFile[]> {
  const named = await tree.find(path);
  const start = named ? path : path.replace(/(?:^|\/)[^/]*[*?{].*/, "");
  const found = named ?? (start === path ? undefined : await tree.find(start));
  const files = found ? await tree.files(start, found, named ? undefined : globTest(path)) : [];
  if (files.length > 0) return files;
  const cause = found ? "matches no .yaml, .yml or .json file" : "is no file or folder inside the repository";
  throw new FetchError(`${JSON.stringify(path || ".")} ${cause}`, "no-match", "Correct the path, or the ref.");
}

/** Where the server left the files out, those that are wanted come in one request, and not one by one. */
async function fetchBlobs(git: RunGit, commit: string, files: readonly GitFile[]): Promise<void> {
  const objects = (await git(["rev-list", "--objects", "--no-object-names", "--missing=print", commit])).toString();
  const missing = new Set(objects.match(/(?<=^\?)\w+/gm));
  const wanted = files.flatMap(({ id }) => (missing.delete(id) ? `${id}\n` : []));
  if (wanted.length > 0)
    await git(["-c", "fetch.negotiationAlgorithm=noop", ...FETCH, "--stdin", "origin"], wanted.join(""));
}

function packedSize(folder: string): number {
  const packs = join(folder, "objects", "pack");
  const sizes = ifPossible(() => readdirSync(packs))?.map((name) => ifPossible(() => statSync(join(packs, name)).size));
  return sizes?.reduce((sum: number, size = 0) => sum + size, 0) ?? 0;
}

function newFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), "crdsmith-git-"));
  } catch (thrown) {
    throw new FetchError(`no folder can be made in ${tmpdir()}: ${describeFailure(thrown)}`);
  }
}

export const readRepository: Fetcher["readRepository"] = async (request) => {
  const { repository, paths, name, pinned } = request;
  const folder = newFolder();
  try {
    return await limited({ name, maxBytes: MAX_OUTPUT_BYTES, measure: () => packedSize(folder) }, async (transfer) => {
      const git = gitIn(folder, repository, transfer);
      await git(["init", "--quiet", "--bare", "--template="]);
      await git(["config", "remote.origin.url", repository]);
      const id = await fetchCommit(git, folder, request);
      if (pinned !== undefined && id !== pinned) return { id, files: [] };
      const tree = new GitTree(git, name, `${id}^{tree}`);
      const found = new Map<string, GitFile>();
      for (const path of paths) for (const file of await filesAt(tree, path)) found.set(file.id, file);
      await fetchBlobs(git, id, [...found.values()]);
      return { id, files: await tree.read([...found.values()]) };
    });
  } finally {
    ifPossible(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  }
};
