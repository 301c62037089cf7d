import type { Code } from "../common/codes/index.ts";
import { error, InputError } from "../common/diagnostic.ts";
import type { JsonObject, JsonPath } from "../common/json.ts";
import type { OutputFile } from "../common/output.ts";
import type { Crd } from "../crd/types.ts";
import type { Answer } from "../prove/answers.ts";

/** All that a command can reach outside itself. */
export interface Host {
  path: Paths;
  disk: Disk;
  /** An environment variable. */
  variable(name: string): string | undefined;
  /** Throws an `InputError` for what is too large or no text. */
  readStdin(): Promise<string>;
  /** The files of `REV:PATH` in git, each named likewise. Throws an `InputError`. */
  readRevision(argument: string): Promise<{ file: string; text: string }[]>;
  git(): Promise<Git>;
  fetcher(): Promise<Fetcher>;
  /** SHA-256, in hex. */
  hash(text: string): string;
  /** The cluster of a kubeconfig's current context. Throws an `InputError`. */
  connect(kubeconfig: string): Promise<Cluster>;
  /** What TypeScript says of files that are in memory; undefined where there is no compiler. */
  typeCheck(files: readonly OutputFile[]): Promise<CompilerMessage[] | undefined>;
  sleep(milliseconds: number): Promise<void>;
}

/** Asks about real paths in the checkout at `top`. Where git is missing or fails, the answer is empty. */
export interface Git {
  ignored(top: string, paths: readonly string[]): string[];
  /** The texts that git has of a file with this text, if it is as committed or is being merged. */
  held(top: string, path: string, text: string): string[];
  /** A file's text on each side of a merge that is under way. */
  sides(top: string, path: string): string[];
}

export interface RepositoryRequest {
  /** A URL or an absolute path. */
  repository: string;
  ref: string;
  pinned: string | undefined;
  /** Files, folders and globs. */
  paths: readonly string[];
  /** For messages. */
  name: string;
}

/** Brings sources from elsewhere, and keeps texts between runs. Fetching throws a `FetchError` or an `InputError`. */
export interface Fetcher {
  download(url: URL, name: string): Promise<string>;
  /** `id` is the commit. It differs from `pinned` only where a tag has moved, and then there are no files. */
  readRepository(request: RepositoryRequest): Promise<{ id: string; files: { name: string; text: string }[] }>;
  /** `age` is in milliseconds. */
  recall(key: string): { text: string; age: number } | undefined;
  /** Does nothing where there is no room. */
  keep(key: string, text: string): void;
}

/** Its message is the cause alone, and holds no credential. */
export class FetchError extends Error {
  readonly code: Code;
  readonly hint: string | undefined;

  constructor(message: string, code: Code = "source-unreachable", hint?: string) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** The platform's way of writing paths. `resolve` and `relative` start from the working folder. */
interface Paths {
  sep: string;
  basename(path: string): string;
  dirname(path: string): string;
  extname(path: string): string;
  isAbsolute(path: string): boolean;
  join(...parts: string[]): string;
  relative(from: string, to: string): string;
  resolve(...parts: string[]): string;
  posix: Pick<Paths, "join">;
}

/** A pipe, a socket or a device is `special`. */
export type EntryKind = "file" | "folder" | "link" | "special";

/** Each of these throws a `DiskError` when it fails. */
export interface Disk {
  /** What is at a path itself; undefined for nothing. */
  entryAt(path: string): EntryKind | undefined;
  /** What a path leads to, with a stamp that changes when that does; undefined for nothing. */
  stat(path: string): { isFolder: boolean; isFile: boolean; size: number; stamp: string } | undefined;
  /** Where a path really leads, links followed, even if its end does not exist yet. */
  realPath(path: string): string;
  list(folder: string): { name: string; kind: EntryKind }[];
  /** Absolute paths of files and folders; undefined if the pattern is no glob. */
  glob(pattern: string, cwd: string, options?: { dot: boolean }): string[] | undefined;
  /** Throws an `InputError` about the file `shownAs` for what is too large or no text. */
  readText(path: string, shownAs: string): string;
  makeFolder(path: string): void;
  /** Writes a file that must not exist yet, with the permissions of `like` if that is given. */
  create(path: string, text: string, like?: string): void;
  rename(from: string, to: string): void;
  /** Removes a file or a link, if it is there. */
  remove(path: string): void;
  removeEmptyFolder(path: string): void;
  /** This run among those that share the disk. */
  runId: string;
  /** False where that cannot be known, as for a run on another machine. */
  hasEnded(runId: string): boolean;
}

/** Where no caller has more to say, it ends the command as any unreadable input does. */
export class DiskError extends InputError {
  /** The system's name for it, such as ENOENT. */
  readonly code: string | undefined;
  readonly path: string | undefined;

  /** `message` is the cause alone, such as "permission denied". */
  constructor(message: string, code?: string, path?: string) {
    super(error("unreadable", `cannot use ${path ?? "a path"}: ${message}`));
    this.message = message;
    this.code = code;
    this.path = path;
  }
}

export interface CompilerMessage {
  file: string;
  message: string;
  /** The way to its position, through object and list literals. */
  path: JsonPath;
}

/** A client that can do two things, and neither changes the cluster. */
export interface Cluster {
  readonly namespace: string;
  getCrd(name: string): Promise<Answer>;
  dryRunCreate(crd: Crd, version: string, object: JsonObject): Promise<Answer>;
}
