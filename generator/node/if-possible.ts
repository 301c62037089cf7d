/** For a cache, which only saves time, and for tidying up: a failure there is no failure of the run. */
export function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
