// A run is short, and V8 is set up for long ones. These settings were measured on the V8 of Node 20, which has no
// quick optimising compiler to use first. Each has its value for a short run, and V8's own.
const FLAGS = [
  // The optimising compiler would work for as long as the run takes, and on a busy machine it takes the run's core.
  ["interrupt-budget", 250_000, 67_584],
  ["max-inlined-bytecode-size-cumulative", 400, 920],
  // Most patterns are used a few times, and need no machine code.
  ["regexp-tier-up-ticks", 10, 1],
  // What start-up makes stays alive, so it is no use to collect it often.
  ["semi-space-growth-factor", 16, 2],
] as const;

function setFlags(column: 1 | 2): void {
  if (!process.versions.v8.startsWith("11.")) return;
  const flags = FLAGS.map((flag) => `--${flag[0]}=${flag[column]}`);
  process.getBuiltinModule("node:v8").setFlagsFromString(flags.join(" "));
}

/** For all threads. From here on Node compiles its own modules afresh, so load the costly ones before. */
export function tuneCompiler(): void {
  setFlags(1);
}

/** For a thread that is about to start, and to load many of Node's modules. */
export function undoTuning(): void {
  setFlags(2);
}
