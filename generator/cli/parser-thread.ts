import { availableParallelism } from "node:os";
import type { ParserThread } from "../commands/host.ts";
import { undoTuning } from "../node/tune-compiler.ts";

/** The build fills it in from parser-entry.ts. */
declare const CRDSMITH_PARSER: string;

export function startParserThread(): ParserThread | undefined {
  // Node's permission model may forbid threads.
  if (availableParallelism() < 2 || process.permission?.has("worker") === false) return undefined;
  undoTuning();
  const { MessageChannel, Worker, receiveMessageOnPort } = process.getBuiltinModule("node:worker_threads");
  const { port1: ours, port2: theirs } = new MessageChannel();
  const settings = { eval: true, execArgv: [], env: {}, workerData: theirs, transferList: [theirs] };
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
