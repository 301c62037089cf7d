import { getSystemErrorMap } from "node:util";

/** "permission denied", without the call and the path that Node adds. */
export function describeFailure(thrown: unknown): string {
  const { errno, message } = thrown as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
