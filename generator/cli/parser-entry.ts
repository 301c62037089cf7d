// The program of the second thread. The build hands it to parser-thread.ts as text.
import { type MessagePort, workerData } from "node:worker_threads";
import { tuneCompiler } from "../node/tune-compiler.ts";
import type { ParserJob } from "../workspace/host.ts";
import { parseAhead } from "../yaml/parse-ahead.ts";

const { port, isLongRun }: { port: MessagePort; isLongRun: boolean } = workerData;

function parse({ file, text }: NonNullable<ParserJob>): void {
  for (const { first, end, json } of parseAhead(text)) port.postMessage({ file, first, end, json });
}

tuneCompiler(isLongRun);
port.on("message", (job: ParserJob) => (job ? parse(job) : port.close()));
