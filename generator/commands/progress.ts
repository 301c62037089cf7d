import { channel } from "node:diagnostics_channel";

/** Long work says here what it is doing. Only the CLI listens, and only on a terminal. */
export const progress = channel("crdsmith:progress");

export function reportProgress(activity: string): void {
  progress.publish(activity);
}
