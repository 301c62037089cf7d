// Most runs are short, and V8 is set up for long ones. These settings were measured on the V8 of Node 20, which has no
// quick optimising compiler to use first. The second thread sets them while the first one's code is being compiled, so
// each must bear a change at any moment: with --max-inlined-bytecode-size, for one, V8 would abort.
const FLAGS = [
  // The optimising compiler would work for as long as a short run takes, and on a busy machine it takes the run's core.
  { tuned: "--interrupt-budget=250000", usual: "--interrupt-budget=67584", slowsLongRun: true },
  { tuned: "--max-inlined-bytecode-size-cumulative=400", usual: "--max-inlined-bytecode-size-cumulative=920" },
  // With batches, each function that was busy in the run that made the code cache is compiled at its first call.
  { tuned: "--no-baseline-batch-compilation", usual: "--baseline-batch-compilation" },
  // Most patterns are used a few times, and need no machine code.
  { tuned: "--regexp-tier-up-ticks=10", usual: "--regexp-tier-up-ticks=1" },
  // What start-up makes stays alive, so it is no use to collect it often.
  { tuned: "--semi-space-growth-factor=8", usual: "--semi-space-growth-factor=2" },
];

function setFlags(flags: readonly string[]): void {
  if (process.versions.v8.startsWith("11.")) process.getBuiltinModule("node:v8").setFlagsFromString(flags.join(" "));
}

/** For all threads. From here on Node compiles its own modules afresh, so load the costly ones before. */
export function tuneCompiler(isLongRun = false): void {
  setFlags(FLAGS.map(({ tuned, usual, slowsLongRun }) => (isLongRun && slowsLongRun ? usual : tuned)));
}

/** For a thread that is about to start, and to load many of Node's modules. */
export function undoTuning(): void {
  setFlags(FLAGS.map(({ usual }) => usual));
}
