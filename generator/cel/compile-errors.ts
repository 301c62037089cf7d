/** One compile error. `offset` indexes the source; it is -1 for an error about the whole expression. */
export interface CompileError {
  offset: number;
  message: string;
}

/** A failed parse or check. `message` is the server's text for all the issues: `ERROR: <input>:1:5: ...`. */
export interface Failure {
  ok: false;
  errors: CompileError[];
  message: string;
}

const MAX_REPORTED = 100;
const MAX_ECHO_BYTES = 16_384;

export function failure(source: string, found: CompileError[]): Failure {
  const errors = found.slice(0, MAX_REPORTED).sort((a, b) => a.offset - b.offset);
  const lines = errors.map((error) => display(source, error));
  if (found.length > MAX_REPORTED) lines.push(`${found.length - MAX_REPORTED} more errors were truncated`);
  return { ok: false, errors, message: lines.join("\n") };
}

function display(source: string, { offset, message }: CompileError): string {
  if (offset < 0) return `ERROR: <input>:-1:0: ${message}`;
  const linesBefore = source.slice(0, offset).split("\n");
  const before = [...(linesBefore.at(-1) as string)];
  const after = source.slice(offset).split("\n", 1)[0] as string;
  const head = `ERROR: <input>:${linesBefore.length}:${before.length + 1}: ${message}`;
  const echo = (before.join("") + after).replaceAll("\t", " ");
  if (source === "" || new TextEncoder().encode(echo).length > MAX_ECHO_BYTES) return head;
  const dots = before.map((char) => (char > "\x7f" ? "\uff0e" : ".")).join("");
  return `${head}\n | ${echo}\n | ${dots}${after.charCodeAt(0) > 0x7f ? "\uff3e" : "^"}`;
}
