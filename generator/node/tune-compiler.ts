/**
 * A run is short, and V8's optimising compiler would spend as long inlining as the run takes. This was measured on the
 * V8 of Node 20, which has no quicker compiler to use first.
 */
export function tuneCompiler(): void {
  if (!process.versions.v8.startsWith("11.")) return;
  // Under other flags, Node compiles its own modules afresh, so the costly ones are loaded before.
  void process.stdout;
  process.getBuiltinModule("node:v8").setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
}
