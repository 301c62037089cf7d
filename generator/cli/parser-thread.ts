import { availableParallelism } from "node:os";
import { tuneCompiler, undoTuning } from "../node/tune-compiler.ts";
import type { ParserThread } from "../workspace/host.ts";

/** The build fills it in from parser-entry.ts. */
declare const CRDSMITH_PARSER: string;

/** In bytes of manifests. From here on, optimising early saves more than it costs. */
const LONG_RUN = 4_000_000;

export function startParserThread(size: number): ParserThread | undefined {
  // Node's permission model may forbid threads.
  if (availableParallelism() < 2 || process.permission?.has("worker") === false) return undefined;
  undoTuning();
  // V8 takes a code cache only under the settings with which it was saved.
  process.prependOnceListener("exit", () => tuneCompiler());
  const { MessageChannel, Worker, receiveMessageOnPort } = process.getBuiltinModule("node:worker_threads");
  const { port1: ours, port2: theirs } = new MessageChannel();
  const workerData = { port: theirs, isLongRun: size >= LONG_RUN };
  const settings = { eval: true, execArgv: [], env: {}, workerData, transferList: [theirs] };
  // Whether it fails to start or fails later, what it does not deliver is parsed here.
  try {
    new Worker(CRDSMITH_PARSER, settings).on("error", () => {}).unref();
  } catch {
    return undefined;
  }
  return {
    send: (job) => ours.postMessage(job),
    poll: () => receiveMessageOnPort(ours)?.message,
  };
}
