import { InputErrors } from "../../common/input-errors.ts";
import type { Json } from "../../common/json.ts";
import type { Host, ParserReply, ParserThread } from "../../workspace/host.ts";
import { type Input, textOf } from "../../workspace/manifest-files.ts";

/** In bytes. With less to parse, a second thread costs more to start than it saves. */
const WORTH_A_THREAD = 400_000;
const FEWEST_SAMPLED = 100;
/** How many characters the reading runs ahead of the judging, at most. */
const WINDOW = 800_000;

/** In bytes. Once a thread is known to pay, the other files are taken to be like those so far. */
function estimateSize({ disk }: Host, inputs: readonly Input[]): number {
  let size = 0;
  for (const [index, { skipReason, text, path }] of inputs.entries()) {
    if (size >= WORTH_A_THREAD && index >= FEWEST_SAMPLED) return (size / index) * inputs.length;
    if (!skipReason) size += text?.length ?? disk.stat(path)?.size ?? 0;
  }
  return size;
}

/** Gives out the inputs in order, and has a second thread parse those to come while one is judged. */
export class ReadAhead {
  readonly inputs: readonly Input[];
  readonly #host: Host;
  /** Of the inputs that are read and not yet judged, by index. */
  readonly #texts = new Map<number, string>();
  readonly #thread: ParserThread | undefined;
  #length = 0;
  #unread = 0;
  #batch: ParserReply | undefined;
  /** Those of the batch, once one of them is asked for. */
  #values: Json[] | undefined;

  constructor(host: Host, inputs: readonly Input[]) {
    this.#host = host;
    this.inputs = inputs;
    const size = host.startParserThread ? estimateSize(host, inputs) : 0;
    this.#thread = size >= WORTH_A_THREAD ? host.startParserThread?.(size) : undefined;
    this.#fill();
  }

  /** The input with this index, as far as it is read and parsed. Each may be taken once, and in order. */
  take(file: number): Input {
    const input = this.inputs[file] as Input;
    const text = this.#texts.get(file);
    if (text === undefined) return input;
    this.#texts.delete(file);
    this.#length -= text.length;
    // Files are read faster in a row than between verdicts, and the thread is woken less often.
    if (this.#length < WINDOW / 2) this.#fill();
    return { ...input, text, parsedAhead: (index) => this.#valueOf(file, index) };
  }

  #fill(): void {
    if (!this.#thread) return;
    // The judging reports a file that cannot be read.
    const errors = new InputErrors();
    while (this.#length < WINDOW && this.#unread < this.inputs.length) {
      const file = this.#unread++;
      const input = this.inputs[file] as Input;
      const text = input.skipReason ? undefined : errors.attempt(() => textOf(this.#host, input));
      if (text !== undefined) {
        this.#texts.set(file, text);
        this.#length += text.length;
        this.#thread.send({ file, text });
      }
      if (this.#unread === this.inputs.length) this.#thread.send(null);
    }
  }

  #valueOf(file: number, index: number): Json | undefined {
    const isPast = (batch: ParserReply): boolean => batch.file < file || (batch.file === file && batch.end <= index);
    while (!this.#batch || isPast(this.#batch)) {
      this.#batch = this.#thread?.poll();
      this.#values = undefined;
      if (!this.#batch) return undefined;
    }
    if (this.#batch.file !== file) return undefined;
    this.#values ??= JSON.parse(this.#batch.json) as Json[];
    return this.#values[index - this.#batch.first] ?? undefined;
  }
}
