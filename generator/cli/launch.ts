#!/usr/bin/env node
// The entry of the single file. The rest of the program is in it as text, so that V8 can skip compiling it.
import { evaluateCached } from "../node/code-cache.ts";
import { tuneCompiler } from "../node/tune-compiler.ts";

/** The build fills these in: main.ts and some packages, each as the comment of a function, and a hash of them all. */
declare const CRDSMITH_PARTS: Record<string, () => void>;
declare const CRDSMITH_BUILD: string;

const [command = "", ...rest] = process.argv.slice(2);
const isHelp = !/^[a-z]{1,12}$/.test(command) || rest.includes("--help") || rest.includes("-h");

/** `createRequire` is slow to set up, and only the packages that are left out of this file need it. */
function require(name: string): unknown {
  if (name === "node:process") return process;
  return process.getBuiltinModule(name) ?? process.getBuiltinModule("node:module").createRequire(import.meta.url)(name);
}

/** The same holds for `import.meta`. */
const meta = {
  get url(): string {
    return import.meta.url;
  },
};

/** The exports of a part, or else of one of Node's modules. */
function loadPart(name: string): unknown {
  const holder = CRDSMITH_PARTS[name]?.toString();
  if (holder === undefined) return require(name);
  const code = holder.slice(holder.indexOf("//") + 2, -1);
  const cacheName = (isHelp ? "help" : command) + (name === "main" ? "" : `-${name.replace(/\W/g, "")}`);
  // A run that could not do its work has compiled too little to be of use to the next.
  const define = evaluateCached(code, CRDSMITH_BUILD, cacheName, () => process.exitCode !== 2);
  const module = { exports: {} };
  (define as (...given: unknown[]) => void)(module, module.exports, require, loadPart, meta);
  return module.exports;
}

// Its first use loads several of Node's modules.
void process.stdout;
tuneCompiler();
loadPart("main");
