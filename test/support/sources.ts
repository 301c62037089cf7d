import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { onTestFinished, vi } from "vitest";
import { tempProject, writeFiles } from "./cli.ts";

/** Starts from an empty cache, as on another machine. Returns its folder. */
export function emptyCache(): string {
  const folder = tempProject();
  vi.stubEnv("CRDSMITH_CACHE_DIR", folder);
  vi.stubEnv("no_proxy", "*");
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

/** A repository whose branch main has these files in one commit, tagged v1. */
export function upstream(files: Record<string, string>) {
  const dir = tempProject();
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (changed: Record<string, string> = {}) => {
    writeFiles(dir, changed);
    git("add", "-A");
    git("commit", "-m", "Change");
    return git("rev-parse", "HEAD");
  };
  git("init", "-b", "main");
  const first = commit(files);
  git("tag", "-am", "First", "v1");
  return { dir, git, commit, first };
}

/** A server on loopback for the length of a test. */
export async function serve(answer: RequestListener) {
  const requests: Parameters<RequestListener>[0][] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { host: `127.0.0.1:${server.address().port}`, requests, stop };
}
