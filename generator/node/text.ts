import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { error, InputError } from "../common/diagnostic.ts";
import { STDIN_NAME } from "../workspace/paths.ts";
import { LIMITS } from "../yaml/limits.ts";
import { countLineBreaks } from "../yaml/split.ts";

export function refuseTooLarge(file: string, bytes: number): void {
  if (bytes <= LIMITS.fileBytes) return;
  const message = `the file is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`;
  throw new InputError(error("limit-exceeded", message, { file, line: 1, hint: "Split it into several files." }));
}

/** UTF-8, or UTF-16 with a byte-order mark, as kubectl reads. The mark is kept, so that an edit can keep it too. */
export function decodeText(file: string, bytes: Buffer): string {
  refuseTooLarge(file, bytes.length);
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const [before = ""] = new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1);
    const details = { file, line: countLineBreaks(before) + 1, hint: "Save it as UTF-8." };
    throw new InputError(error("not-utf8", `the file is not ${encoding.toUpperCase()} text`, details));
  }
}

export async function readStdin(): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of process.stdin) {
    size += part.length;
    refuseTooLarge(STDIN_NAME, size);
    parts.push(part);
  }
  return decodeText(STDIN_NAME, Buffer.concat(parts));
}
