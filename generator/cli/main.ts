import { Command, CommanderError } from "commander";
import type { Present } from "./command.ts";
import { EXIT, present } from "./present.ts";

/** The build fills it in from package.json. */
declare const CRDSMITH_VERSION: string;

const COMMANDS = new Map<string, () => Promise<(present: Present) => Command>>([
  ["generate", async () => (await import("./generate.ts")).generateCommand],
  ["test", async () => (await import("./test.ts")).testCommand],
  ["validate", async () => (await import("./validate.ts")).validateCommand],
  ["lint", async () => (await import("./lint.ts")).lintCommand],
  ["eval", async () => (await import("./eval.ts")).evalCommand],
  ["diff", async () => (await import("./diff.ts")).diffCommand],
  ["place", async () => (await import("./place.ts")).placeCommand],
  ["taints", async () => (await import("./taints.ts")).taintsCommand],
  ["init", async () => (await import("./init.ts")).initCommand],
]);

/** Only the help needs them all. */
function commandsFor(first = ""): Promise<((present: Present) => Command)[]> {
  const named = COMMANDS.get(first);
  const needed = named ? [named] : first === "--version" ? [] : [...COMMANDS.values()];
  return Promise.all(needed.map((load) => load()));
}

async function main(): Promise<void> {
  const program = new Command("crdsmith")
    .description("Inject CEL rules into Kubernetes CRDs, emit typed models, and prove both offline.")
    .version(CRDSMITH_VERSION)
    .addHelpText("after", "\nExample:\n  crdsmith init charts/crds && crdsmith generate")
    .exitOverride();
  for (const define of await commandsFor(process.argv[2])) {
    const command = define(present).exitOverride();
    program.addCommand(command.showHelpAfterError(`Run \`crdsmith ${command.name()} --help\` for its usage.`));
  }

  try {
    await program.parseAsync();
  } catch (thrown) {
    if (!(thrown instanceof CommanderError)) throw thrown;
    process.exitCode = thrown.exitCode === 0 ? EXIT.success : EXIT.couldNotRun;
  }
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (problem: NodeJS.ErrnoException) => {
  if (problem.code === "EPIPE") process.exit();
  process.stderr.write(`error: cannot write to standard output: ${problem.message}\n`);
  process.exit(EXIT.couldNotRun);
});

function written(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write("", resolve));
}

// Left to end by itself, Node would first wait for V8 to optimise code that will not run again.
void main()
  .then(() => Promise.all([written(process.stdout), written(process.stderr)]))
  .then(() => process.exit());
