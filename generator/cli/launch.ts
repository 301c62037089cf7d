#!/usr/bin/env node
// The entry of the single file. The rest of the program is in it as text, so that V8 can skip compiling it.
import { evaluateCached } from "../node/code-cache.ts";

/** Holds the bundle of main.ts, as a function's text, in a comment, over which V8 passes faster than over a string. */
declare function CRDSMITH_PROGRAM(): void;
/** A hash of that bundle. */
declare const CRDSMITH_BUILD: string;

/** `createRequire` is slow to set up, and only the packages that are left out of this file need it. */
function require(name: string): unknown {
  return process.getBuiltinModule(name) ?? process.getBuiltinModule("node:module").createRequire(import.meta.url)(name);
}

/** Node maps the frames of evaluated code, but not those of a cached script. Without the map, they stay as they are. */
function evaluateMapped(code: string): unknown {
  process.setSourceMapsEnabled(true);
  Error.stackTraceLimit = 50;
  // The line breaks that scripts/bundle.mjs took out.
  const lines = code.replace("{", "{\n").replaceAll("\\u{a}", "\n");
  // biome-ignore lint/security/noGlobalEval: the code is this file's own.
  return globalThis.eval(`${lines}\n//# sourceURL=${import.meta.url}\n//# sourceMappingURL=crdsmith.mjs.map`);
}

/** Each command needs other code, and so has a cache of its own. */
function cacheName([command = "", ...rest]: string[]): string {
  return /^[a-z]{1,12}$/.test(command) && !rest.includes("--help") && !rest.includes("-h") ? command : "help";
}

const holder = CRDSMITH_PROGRAM.toString();
const code = holder.slice(holder.indexOf("//") + 2, -1);
const program = process.env.CRDSMITH_DEBUG
  ? evaluateMapped(code)
  : evaluateCached(code, CRDSMITH_BUILD, cacheName(process.argv.slice(2)));
(program as (...given: unknown[]) => void)(require, import.meta.url);
