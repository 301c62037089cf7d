#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { diffCommand } from "./diff.ts";
import { evalCommand } from "./eval.ts";
import { generateCommand } from "./generate.ts";
import { initCommand } from "./init.ts";
import { lintCommand } from "./lint.ts";
import { placeCommand } from "./place.ts";
import { EXIT, present } from "./present.ts";
import { taintsCommand } from "./taints.ts";
import { testCommand } from "./test.ts";
import { validateCommand } from "./validate.ts";

/** The build fills it in from package.json. */
declare const CRDSMITH_VERSION: string;

const COMMANDS = [
  generateCommand,
  testCommand,
  validateCommand,
  lintCommand,
  evalCommand,
  diffCommand,
  placeCommand,
  taintsCommand,
  initCommand,
];

const program = new Command("crdsmith")
  .description("Inject CEL rules into Kubernetes CRDs, emit typed models, and prove both offline.")
  .version(CRDSMITH_VERSION)
  .addHelpText("after", "\nExample:\n  crdsmith init charts/crds && crdsmith generate")
  .exitOverride();
for (const define of COMMANDS) {
  const command = define(present).exitOverride();
  program.addCommand(command.showHelpAfterError(`Run \`crdsmith ${command.name()} --help\` for its usage.`));
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (problem: NodeJS.ErrnoException) => {
  if (problem.code === "EPIPE") process.exit();
  process.stderr.write(`error: cannot write to standard output: ${problem.message}\n`);
  process.exit(EXIT.couldNotRun);
});

try {
  await program.parseAsync();
} catch (thrown) {
  if (!(thrown instanceof CommanderError)) throw thrown;
  process.exitCode = thrown.exitCode === 0 ? EXIT.success : EXIT.couldNotRun;
}
