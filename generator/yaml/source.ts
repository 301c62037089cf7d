import { type Diagnostic, error, InputError, type Location } from "../common/diagnostic.ts";
import type { Json, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { reportProgress } from "../common/progress.ts";
import { AliasCopier } from "./aliases.ts";
import { AFTER_END, describeFault, describeObjection, Fault, type Objection } from "./faults.ts";
import { isExact, withWholeSurrogates } from "./json.ts";
import { type Parsed, parse } from "./parser.ts";
import type { Dialect } from "./scalars.ts";
import { type Chunk, chunksOf, withoutByteOrderMark } from "./split.ts";
import { PLAIN, type Tree } from "./tree.ts";

export interface SourceFile {
  /** The name to show in a diagnostic. */
  file: string;
  text: string;
  /** Empty and comment-only documents are here too, with the value null. */
  documents: SourceDocument[];
}

/** A document that fails only because kubectl has more line breaks than YAML 1.2 is read without them. */
function parseYaml(chunk: Chunk, dialect: Dialect, copier: AliasCopier): Parsed {
  try {
    return parse(chunk, dialect, dialect === "kubectl", copier);
  } catch (thrown) {
    const offset = dialect === "kubectl" ? chunk.text.search(/[\x85\u2028\u2029]/) : -1;
    if (offset < 0 || !(thrown instanceof Fault) || thrown.code === "limit-exceeded") throw thrown;
    if (thrown.message === AFTER_END) throw thrown;
    return { ...parse(chunk, dialect, false, copier), objection: { cause: "lineBreak", offset } };
  }
}

/** JSON is part of YAML 1.2, so the parser can give what `JSON.parse` cannot: offsets, exact integers, duplicates. */
function parseJson(text: string): Parsed {
  const parsed = parse({ text: withWholeSurrogates(text), line: 1 }, "kubectl", false, new AliasCopier());
  for (const node of /\d[eE]\+?\d{3}|\d{200}/.test(text) ? parsed.tree.root.walk() : []) {
    if (node.is(PLAIN) && typeof node.scalar === "string") throw new Fault(node.start, "this number is too large");
  }
  return { ...parsed, objection: undefined };
}

/** One document of a YAML or JSON file. */
export class SourceDocument implements Located {
  readonly file: string;
  readonly text: string;
  readonly value: Json;
  readonly dialect: Dialect;
  readonly #chunk: Chunk;
  readonly #objection: Objection | undefined;
  /** JSON has none until a position or an edit needs it. */
  #tree: Tree | undefined;
  #lineStarts: number[] | undefined;

  constructor(file: string, chunk: Chunk, dialect: Dialect, copier = new AliasCopier()) {
    const { text } = chunk;
    const json = dialect === "kubectl" ? chunk.json : undefined;
    this.file = file;
    this.text = text;
    this.#chunk = chunk;
    this.dialect = dialect;
    if (json !== undefined && isExact(text, json)) {
      this.value = json;
      return;
    }
    try {
      const { value, tree, objection } = json === undefined ? parseYaml(chunk, dialect, copier) : parseJson(text);
      this.value = value;
      this.#tree = tree;
      this.#objection = dialect === "kubectl" ? objection : undefined;
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown;
      throw new InputError(describeFault(thrown, text, (offset) => this.locateOffset(offset)));
    }
  }

  /** Why kubectl cannot parse this document, if it cannot. It then applies nothing from here to the file's end. */
  get kubectlError(): Diagnostic | undefined {
    return this.#objection && describeObjection(this.#objection.cause, this.locateOffset(this.#objection.offset));
  }

  /** A way to read it again, which does not keep its tree alive. */
  bookmark(): () => SourceDocument {
    const { file, dialect } = this;
    const chunk = this.#chunk;
    return () => new SourceDocument(file, chunk, dialect);
  }

  get tree(): Tree {
    this.#tree ??= parseJson(this.text).tree;
    return this.#tree;
  }

  locate(path: JsonPath = [], part: "key" | "value" = "value"): Location {
    const { key, node } = this.tree.root.find(path);
    const isWritten = node.isScalar && node.end > node.start;
    return this.locateOffset((part === "value" && isWritten ? node : (key ?? node)).start);
  }

  locateOffset(offset: number): Location {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)];
    const starts = this.#lineStarts;
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = starts[low] as number;
    const sourceLine = this.text.slice(start, starts[low + 1]).trimEnd();
    return { file: this.file, line: this.#chunk.line + low, column: offset - start + 1, sourceLine };
  }

  /** An unquoted scalar as it was typed: `1.30`, where the value is 1.3. */
  typedText(path: JsonPath): string | undefined {
    const node = this.tree.root.find(path).node.resolved;
    return node.is(PLAIN) ? this.text.slice(node.start, node.end) : undefined;
  }
}

function rethrow(thrown: unknown): never {
  throw thrown;
}

/**
 * Reads the documents of a file one at a time, so that a caller need not hold them all. If `onError` returns, the
 * reading goes on with the next document.
 */
export function* readDocuments(
  file: string,
  text: string,
  dialect: Dialect = "kubectl",
  onError: (thrown: unknown) => void = rethrow,
): Generator<SourceDocument> {
  const body = withoutByteOrderMark(text);
  // kubectl would take such a file for one line, and drop every document but the first. JSON has no need of lines.
  if (/^(?!\s*\{)[^\n\r]*\r+[^\n\r]/.test(body)) {
    const details = { file, line: 1, hint: "Save it with LF or CRLF." };
    return onError(new InputError(error("line-endings", "lines end in a carriage return alone", details)));
  }
  const copier = new AliasCopier();
  for (const chunk of chunksOf(body)) {
    try {
      yield new SourceDocument(file, chunk, dialect, copier);
    } catch (thrown) {
      onError(thrown);
    }
  }
}

/** Reads YAML or JSON. Throws an `InputError` that names the line and the cause. */
export function parseSource(file: string, text: string, dialect: Dialect = "kubectl"): SourceFile {
  const documents: SourceDocument[] = [];
  for (const document of readDocuments(file, text, dialect)) {
    documents.push(document);
    reportProgress(`Reading ${file}`);
  }
  return { file, text, documents };
}

/** One error for each document that kubectl cannot parse. */
export function kubectlErrors(sources: readonly Pick<SourceFile, "documents">[]): Diagnostic[] {
  return sources.flatMap(({ documents }) => documents.flatMap(({ kubectlError }) => kubectlError ?? []));
}
