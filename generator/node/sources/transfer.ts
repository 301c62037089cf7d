import { reportProgress } from "../../common/progress.ts";
import { FetchError } from "../../workspace/host.ts";

const TICK_MS = 100;
const SILENT_SECONDS = 30;
/** A whole transfer may take this many times as long as a silence. */
const SILENCES_IN_ALL = 10;
const MIB = 2 ** 20;

export interface Transfer {
  /** Its reason is a `FetchError`. */
  signal: AbortSignal;
  silentSeconds: number;
  /** The other side is alive and has sent this much in all. Too much ends the transfer. */
  heard(bytes?: number): void;
}

function silentSeconds(): number {
  const setting = process.env.CRDSMITH_FETCH_TIMEOUT || SILENT_SECONDS;
  if (Number(setting) > 0 && Number.isFinite(Number(setting))) return Number(setting);
  throw new FetchError(`CRDSMITH_FETCH_TIMEOUT is ${JSON.stringify(setting)}, and no number of seconds`, "usage");
}

/** Runs a transfer within the limits of time and size, and shows its progress. `measure` is asked for the size. */
export async function limited<T>(
  { name, maxBytes, measure }: { name: string; maxBytes: number; measure?: () => number },
  work: (transfer: Transfer) => Promise<T>,
): Promise<T> {
  const [controller, seconds] = [new AbortController(), silentSeconds()];
  // Ticks are counted, so that the time in which this process is busy is not held against the server.
  let [elapsed, heardAt, size] = [0, 0, 0];
  const heard = (bytes = size): void => {
    [heardAt, size] = [elapsed, bytes];
    if (size <= maxBytes) return;
    controller.abort(new FetchError(`it is larger than the limit of ${maxBytes / MIB} MiB`, "limit-exceeded"));
  };
  const timeOut = (message: string): void =>
    controller.abort(new FetchError(message, "source-unreachable", "CRDSMITH_FETCH_TIMEOUT allows more seconds."));
  const timer = setInterval(() => {
    elapsed += TICK_MS;
    const measured = measure?.() ?? size;
    if (measured !== size) heard(measured);
    reportProgress(`Fetching ${(size / MIB).toFixed(1)} MiB of ${name}`);
    if (elapsed - heardAt > seconds * 1000) timeOut(`no answer for ${seconds} s`);
    if (elapsed > SILENCES_IN_ALL * seconds * 1000) timeOut(`it took longer than ${SILENCES_IN_ALL * seconds} s`);
  }, TICK_MS);
  try {
    const result = await work({ signal: controller.signal, silentSeconds: seconds, heard });
    controller.signal.throwIfAborted();
    return result;
  } catch (thrown) {
    throw controller.signal.reason ?? thrown;
  } finally {
    clearInterval(timer);
    // A refused answer may still be coming in.
    controller.abort();
  }
}
