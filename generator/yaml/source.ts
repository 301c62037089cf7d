import { load, YAMLException } from "js-yaml";
import { isScalar } from "yaml";
import { type Diagnostic, error, InputError, type Location } from "../common/diagnostic.ts";
import type { Json, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { reportProgress } from "../common/progress.ts";
import { type Dialect, LOAD_OPTIONS } from "./dialects.ts";
import { AliasBudget, ExpansionError, expand, needsNoExpansion } from "./expand.ts";
import type { BrokenLimit } from "./kubectl-limits.ts";
import { type Loaded, loadAsKubectl } from "./kubectl-load.ts";
import { createItemParser, type ItemTree } from "./list-items.ts";
import { type Skimmed, skim, skimmedOffset } from "./skim.ts";
import { type Chunk, splitDocuments, withoutByteOrderMark } from "./split.ts";
import { describeSyntaxError } from "./syntax-error.ts";
import { findEntry, parseTree, type Tree } from "./tree.ts";

const QUICK_TREE_LENGTH = 200_000;

export interface SourceFile {
  /** The name to show in a diagnostic. */
  file: string;
  text: string;
  /** Empty and comment-only documents are here too, with the value null. */
  documents: SourceDocument[];
}

/** One document of a YAML or JSON file. Its syntax tree is built only when a position or an edit needs it. */
export class SourceDocument implements Located {
  readonly file: string;
  readonly text: string;
  readonly value: Json;
  readonly #firstLine: number;
  readonly #dialect: Dialect;
  readonly #broken: BrokenLimit | undefined;
  #skimmed: Skimmed | undefined;
  #tree: Tree | undefined;
  #parseItem: ReturnType<typeof createItemParser> | undefined;
  #lineStarts: number[] | undefined;

  constructor(file: string, chunk: Chunk, dialect: Dialect, budget = new AliasBudget(chunk.text.length)) {
    this.file = file;
    this.text = chunk.text;
    this.#firstLine = chunk.line;
    this.#dialect = dialect;
    ({ value: this.value, broken: this.#broken } = this.#parse(budget));
  }

  /** Why kubectl cannot parse this document, if it cannot. It then applies nothing from here to the file's end. */
  get kubectlError(): Diagnostic | undefined {
    if (!this.#broken) return undefined;
    const { offset, cause, hint } = this.#broken;
    return error("kubectl-syntax", `kubectl cannot parse this: ${cause}`, { ...this.locateOffset(offset), hint });
  }

  get tree(): Tree {
    this.#tree ??= parseTree(this.text);
    return this.#tree;
  }

  locate(path: JsonPath = [], part: "key" | "value" = "value"): Location {
    this.#skimmed ??= skim(this.text);
    const offset = this.#dialect === "kubectl" ? skimmedOffset(this.#skimmed, path, part) : undefined;
    if (offset !== undefined) return this.locateOffset(offset);
    const item = this.#itemAt(path);
    const { key, node } = findEntry(item?.tree ?? this.tree, item ? path.slice(2) : path, this.#dialect);
    const hasScalar = isScalar(node) && node.range[1] > node.range[0];
    return this.locateOffset(
      (item?.offset ?? 0) + ((part === "value" && hasScalar ? node : (key ?? node))?.range[0] ?? 0),
    );
  }

  locateOffset(offset: number): Location {
    const starts = this.#starts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return this.#at(low, offset - (starts[low] as number));
  }

  /** A scalar as it was typed: `1.30`, where the value is 1.3. */
  typedText(path: JsonPath): string | undefined {
    const { node } = findEntry(this.tree, path, this.#dialect);
    return isScalar(node) ? node.source : undefined;
  }

  #itemAt([list, index]: JsonPath): ItemTree | undefined {
    if (list !== "items" || typeof index !== "number" || this.#tree || this.text.length <= QUICK_TREE_LENGTH) return;
    this.#parseItem ??= createItemParser(this.text, LOAD_OPTIONS[this.#dialect]);
    return this.#parseItem(index);
  }

  #starts(): number[] {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)];
    return this.#lineStarts;
  }

  #at(lineIndex: number, columnIndex: number): Location {
    const [start, end] = this.#starts().slice(lineIndex, lineIndex + 2);
    const sourceLine = this.text.slice(start ?? this.text.length, end).trimEnd();
    return { file: this.file, line: this.#firstLine + lineIndex, column: columnIndex + 1, sourceLine };
  }

  #syntaxError(reason: string, index: number, column: number): InputError {
    const lines = this.text.split("\n");
    return new InputError(describeSyntaxError({ reason, lines, index, column, locate: this.#at.bind(this) }));
  }

  #load(): Loaded {
    const options = LOAD_OPTIONS[this.#dialect];
    return this.#dialect === "kubectl"
      ? loadAsKubectl({ text: this.text, line: this.#firstLine }, options)
      : { parsed: load(this.text, options) };
  }

  #parse(budget: AliasBudget): { value: Json; broken: BrokenLimit | undefined } {
    try {
      const { parsed, broken }: Loaded = this.#load();
      if (!needsNoExpansion(this.text, parsed)) return { value: expand(parsed, budget, this.#dialect), broken };
      budget.characters -= this.text.length;
      return { value: parsed as Json, broken };
    } catch (thrown) {
      if (thrown instanceof YAMLException) {
        throw this.#syntaxError(thrown.reason, thrown.mark?.line ?? 0, thrown.mark?.column ?? 0);
      }
      if (!(thrown instanceof ExpansionError)) throw thrown;
      if (thrown.code === "limit-exceeded") {
        // A refusal must be quick: the tree of a large document is not, nor is the full path through an alias bomb.
        const place = this.text.length > QUICK_TREE_LENGTH ? this.#at(0, 0) : this.locate(thrown.path.slice(0, 2));
        throw new InputError(error(thrown.code, thrown.message, place));
      }
      const { line = 1, column = 1 } = this.locate(thrown.path);
      throw this.#syntaxError(thrown.message, line - this.#firstLine, column - 1);
    }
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
  if (/^[^\n\r]*\r+[^\n\r]/.test(body)) {
    const details = { file, line: 1, hint: "Save it with LF or CRLF." };
    return onError(new InputError(error("line-endings", "lines end in a carriage return alone", details)));
  }
  const budget = new AliasBudget(body.length);
  for (const chunk of splitDocuments(body)) {
    try {
      yield new SourceDocument(file, chunk, dialect, budget);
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
