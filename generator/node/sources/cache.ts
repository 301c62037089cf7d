import { hash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Fetcher } from "../../workspace/host.ts";
import { ifPossible } from "../if-possible.ts";

function fileOf(key: string): string {
  const { CRDSMITH_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const folder = CRDSMITH_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "crdsmith");
  return join(folder, "sources", hash("sha256", key));
}

/** The first line of an entry, so that one which is damaged or misplaced is fetched again. */
function checksum(key: string, text: string): string {
  return `${hash("sha256", `${key}\n${text}`)}\n`;
}

export const sourceCache: Pick<Fetcher, "recall" | "keep"> = {
  recall: (key) =>
    ifPossible(() => {
      const stored = readFileSync(fileOf(key), "utf8");
      const text = stored.slice(stored.indexOf("\n") + 1);
      const age = Date.now() - statSync(fileOf(key)).mtimeMs;
      return stored.startsWith(checksum(key, text)) ? { text, age } : undefined;
    }),

  keep: (key, text) =>
    ifPossible(() => {
      const file = fileOf(key);
      // A source may be private.
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.${process.pid}`, checksum(key, text) + text);
      renameSync(`${file}.${process.pid}`, file);
    }),
};
