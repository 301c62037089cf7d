#!/usr/bin/env node
// The entry of the single file. The rest of the program is in it as text, so that V8 can skip compiling it.
import { evaluateCached } from "../node/code-cache.ts";

/** The build fills these in: main.ts as one function, and a hash of that text. */
declare const CRDSMITH_PROGRAM: string;
declare const CRDSMITH_BUILD: string;

const [command = "", ...rest] = process.argv.slice(2);
const isHelp = !/^[a-z]{1,12}$/.test(command) || rest.includes("--help") || rest.includes("-h");
// A run that could not do its work has compiled too little to be of use to the next.
const main = evaluateCached(CRDSMITH_PROGRAM, CRDSMITH_BUILD, isHelp ? "help" : command, () => process.exitCode !== 2);

(main as (require: NodeJS.Require, url: string) => void)(
  process.getBuiltinModule("node:module").createRequire(import.meta.url),
  import.meta.url,
);
