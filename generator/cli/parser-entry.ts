// The program of the second thread. The build hands it to parser-thread.ts as text.
import { type MessagePort, workerData } from "node:worker_threads";
import { parseAhead } from "../yaml/parse-ahead.ts";

const port: MessagePort = workerData;

port.on("message", ({ file, text }: { file: number; text: string }) => {
  for (const { first, values } of parseAhead(text)) port.postMessage({ file, first, values });
});
