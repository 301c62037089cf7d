export interface ClusterOptions {
  /** The cluster's version, such as "1.31". The default is the latest that crdsmith knows. */
  kubernetes?: string | undefined;
}

export const OLDEST_MINOR = 30;
export const LATEST_MINOR = 34;

/** The minor of "1.30", "v1.30" or "1.30.3", whether or not crdsmith knows that version. */
export function parseKubernetesVersion(text: string): number | undefined {
  const minor = /^v?1\.(\d{1,4})(?:\.\d+(?:[-+][\w.+-]+)?)?$/.exec(text)?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** The minor to judge by. Throws a `RangeError` for a version that is unreadable or too old. */
export function minorOf({ kubernetes }: ClusterOptions): number {
  if (kubernetes === undefined) return LATEST_MINOR;
  const minor = parseKubernetesVersion(kubernetes);
  if (minor === undefined || minor < OLDEST_MINOR) {
    throw new RangeError(`kubernetes must be a version from "1.${OLDEST_MINOR}" on, not ${JSON.stringify(kubernetes)}`);
  }
  return Math.min(minor, LATEST_MINOR);
}
