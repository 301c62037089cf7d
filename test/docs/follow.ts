import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { cliPath, writeFiles } from "../support/cli.ts";

export function shell(script: string, cwd: string, more = {}) {
  const env = { ...process.env, NO_COLOR: "1", NODE: process.execPath, CLI: cliPath(), ...more };
  const npx = 'npx() { [ "$1" = crdsmith ] && shift && "$NODE" "$CLI" "$@"; }';
  return spawnSync("sh", ["-c", `exec 2>&1\n${npx}\n${script}`], { cwd, env, encoding: "utf8" });
}

/** Types each `$ ` line of a transcript into one shell, and gives the transcript that results. */
function replay(transcript: string, cwd: string, env): string {
  const steps = [...transcript.matchAll(/^\$ (.*)$/gm)].map(
    ([line, command]) => `last=$?\ncat <<'TYPED'\n${line}\nTYPED\n(exit $last)\n${command}`,
  );
  return shell(steps.join("\n"), cwd, env).stdout;
}

/** Saves a page's files and runs its transcripts, in order, as a reader would. */
export function follow(blocks, cwd: string, env = {}) {
  expect(blocks.some(({ language }) => language === "console")).toBe(true);
  for (const { language, text, file } of blocks) {
    if (file) writeFiles(cwd, { [file]: text });
    if (language === "console") expect(replay(text, cwd, env)).toBe(text);
  }
}
