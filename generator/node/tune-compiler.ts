// Most runs are short, and V8 is set up for long ones. These settings were measured on the V8 of Node 20, which has no
// quick optimising compiler to use first.
const FLAGS = [
  // The optimising compiler would work for as long as a short run takes, and on a busy machine it takes the run's core.
  "--interrupt-budget=250000",
  "--max-inlined-bytecode-size-cumulative=400",
  // With batches, each function that was busy in the run that made the code cache is compiled at its first call.
  "--no-baseline-batch-compilation",
  // Most patterns are used a few times, and need no machine code.
  "--regexp-tier-up-ticks=10",
  // What start-up makes stays alive, so it is no use to collect it often.
  "--semi-space-growth-factor=8",
];

/** From here on Node compiles its own modules afresh, so load the costly ones before. */
export function tuneCompiler(): void {
  if (process.versions.v8.startsWith("11.")) process.getBuiltinModule("node:v8").setFlagsFromString(FLAGS.join(" "));
}
