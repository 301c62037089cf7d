import * as z from "zod/mini";
import type { JsonPath } from "../common/json.ts";
import type { ConfigReader, Entry } from "./reader.ts";
import { name, oneOrMany, optional } from "./shape-parts.ts";

const sourceShape = z.lazy(() =>
  z.strictObject({
    git: optional(name, "A git repository: its URL, or its path from the config."),
    ref: optional(name, "The tag, branch or full commit to read from the repository."),
    path: optional(oneOrMany(name), "A file, folder or glob in the repository, or a list of them; by default all."),
    url: optional(name, "The http or https URL of one YAML or JSON file."),
  }),
);

export const crdsShape = z.union([name, sourceShape, z.array(z.union([name, sourceShape])).check(z.minLength(1))]);

/** As written, with any `${NAME}` still in it. */
export type Source = { at: JsonPath } & (
  | { url: Entry<string> }
  | { git: Entry<string>; ref: Entry<string>; paths: readonly Entry<string>[] }
);

export type CrdEntry = Entry<string> | Source;

export function isSource(entry: CrdEntry): entry is Source {
  return !("value" in entry);
}

/** The entries that name files on the disk. */
export function localEntries(entries: readonly CrdEntry[]): Entry<string>[] {
  return entries.flatMap((entry) => (isSource(entry) ? [] : entry));
}

function readEntry(reader: ConfigReader, written: string | z.infer<typeof sourceShape>, at: JsonPath): CrdEntry[] {
  const fail = (message: string, hint: string, ...keys: string[]): [] => {
    reader.fail("config", [...at, ...keys], message, hint);
    return [];
  };
  const forms = "Write { url: URL } for one file, or { git: REPOSITORY, ref: TAG, path: FOLDER }.";
  if (typeof written === "string")
    return /^\w\w+:\/\//.test(written) ? fail("this is a URL, and no path", forms) : [{ value: written, at }];
  const entry = (key: string, value: string): Entry<string> => ({ value, at: [...at, key] });
  const { git, ref, path, url } = written;
  if (url !== undefined) {
    const other = Object.keys(written).find((key) => key !== "url");
    return other ? fail(`"${other}" does not go with "url"`, forms, other) : [{ at, url: entry("url", url) }];
  }
  if (git === undefined) return fail('a source needs "git" or "url"', forms);
  if (ref === undefined) return fail('a git source needs a "ref"', "Name a tag, a branch or a commit.");
  const paths = path === undefined ? [{ value: ".", at }] : reader.entries(path, [...at, "path"]);
  return [{ at, git: entry("git", git), ref: entry("ref", ref), paths }];
}

export function readCrdEntries(reader: ConfigReader, written: z.infer<typeof crdsShape> | undefined): CrdEntry[] {
  if (Array.isArray(written)) return written.flatMap((one, index) => readEntry(reader, one, ["crds", index]));
  return written === undefined ? [] : readEntry(reader, written, ["crds"]);
}
