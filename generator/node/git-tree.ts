import { error, InputError } from "../common/diagnostic.ts";
import { MANIFEST_EXTENSION } from "../workspace/find.ts";
import { decodeText } from "./text.ts";

const LINK_MODE = "120000";
export const MAX_OUTPUT_BYTES = 2 ** 28;

/** Runs git without a shell, and gives its output. */
export type RunGit = (args: readonly string[], input?: string) => Promise<Buffer>;

interface GitObject {
  id: string;
  type: string;
}

export interface GitFile {
  /** From the top of the repository. */
  name: string;
  id: string;
}

/** The files of one revision. Git is given the ids of objects, never the user's text as an argument of its own. */
export class GitTree {
  readonly #git: RunGit;
  readonly #shownAs: string;
  readonly #tree: string;

  constructor(git: RunGit, shownAs: string, tree: string) {
    this.#git = git;
    this.#shownAs = shownAs;
    this.#tree = tree;
  }

  /** What a path leads to, links followed as far as they stay in the tree. */
  async find(path: string): Promise<GitObject | undefined> {
    if (/[\r\n]/.test(path)) return undefined;
    const answer = await this.#git(["cat-file", "--batch-check", "--follow-symlinks"], `${this.#tree}:${path}\n`);
    const [, id, type] = /^([0-9a-f]+) (blob|tree) \d+\n$/.exec(answer.toString()) ?? [];
    return id && type ? { id, type } : undefined;
  }

  /** A file, or the YAML and JSON files under a folder. What is reached twice is given once. */
  async files(path: string, start: GitObject, isWanted = (_name: string) => true): Promise<GitFile[]> {
    const [visited, files] = [new Set<string>(), [] as GitFile[]];
    const visit = async (at: string, { id, type }: GitObject): Promise<void> => {
      if (visited.has(id)) return;
      visited.add(id);
      if (type === "blob") return void files.push({ name: at, id });
      const entries = (await this.#git(["ls-tree", "-r", "-z", "--full-tree", id])).toString().split("\0");
      for (const entry of entries.slice(0, -1)) {
        const [, mode, kind = "", child = "", name = ""] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(entry) ?? [];
        if (name.split("/").includes("node_modules")) continue;
        const inner = at === "" ? name : `${at}/${name}`;
        const found = mode === LINK_MODE ? await this.find(inner) : { id: child, type: kind };
        if (found?.type !== "tree" && !(MANIFEST_EXTENSION.test(name) && kind === "blob" && isWanted(inner))) continue;
        if (!found)
          throw new InputError(error("git", `${this.#shownAs}:${inner} is a link that leads nowhere in that revision`));
        await visit(inner, found);
      }
    };
    await visit(path, start);
    return files;
  }

  async read(files: readonly GitFile[]): Promise<{ name: string; text: string }[]> {
    const answer = await this.#git(["cat-file", "--batch=%(objectsize)"], files.map(({ id }) => `${id}\n`).join(""));
    let offset = 0;
    return files.map(({ name }) => {
      const [file, start] = [`${this.#shownAs}:${name}`, answer.indexOf("\n", offset) + 1];
      const size = Number(answer.toString("latin1", offset, start));
      if (Number.isNaN(size)) throw new InputError(error("git", `git lacks the content of ${file}`));
      offset = start + size + 1;
      return { name, text: decodeText(file, answer.subarray(start, start + size)) };
    });
  }
}
