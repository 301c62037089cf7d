import { getSystemErrorMap } from "node:util";

/** Node builds it anew at each call, and a first run asks once for each output that is missing. */
let descriptions: ReturnType<typeof getSystemErrorMap> | undefined;

/** "permission denied", without the call and the path that Node adds. */
export function describeFailure(thrown: unknown): string {
  const { errno, message } = thrown as NodeJS.ErrnoException;
  descriptions ??= getSystemErrorMap();
  return descriptions.get(errno ?? 0)?.[1] ?? message;
}
