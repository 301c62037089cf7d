import type { WriteStream } from "node:tty";
import { listenToProgress } from "../common/progress.ts";
import { oneLine } from "../report/escape.ts";

/** A run that ends sooner shows no progress at all. */
const QUIET_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** Keeps one line of progress on a terminal, until the returned function clears it. */
export function showProgress(stream: WriteStream, now: () => number = Date.now): () => void {
  if (!stream.isTTY) return () => {};
  let due = now() + QUIET_MS;
  let isShown = false;
  const draw = (activity: string): void => {
    if (now() < due) return;
    due = now() + REDRAW_MS;
    isShown = true;
    stream.write(CLEAR_LINE + oneLine(activity).slice(0, (stream.columns || 80) - 1));
  };
  listenToProgress(draw);
  return () => {
    listenToProgress(undefined);
    if (isShown) stream.write(CLEAR_LINE);
  };
}
