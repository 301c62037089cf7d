type Listener = (activity: string) => void;

let listener: Listener | undefined;

/** Long work says here what it is doing. */
export function reportProgress(activity: string): void {
  listener?.(activity);
}

/** Only the CLI listens, and only on a terminal. */
export function listenToProgress(next: Listener | undefined): void {
  listener = next;
}
