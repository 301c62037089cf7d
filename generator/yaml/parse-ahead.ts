import { LOAD_OPTIONS } from "./dialects.ts";
import { needsNoExpansion } from "./expand.ts";
import { loadAsKubectl } from "./kubectl-load.ts";
import { type Chunk, splitDocuments, withoutByteOrderMark } from "./split.ts";

/** A file's documents with the indexes from `first` up to, but without, `end`. */
export interface ParsedBatch {
  first: number;
  end: number;
  /** A list in JSON, which crosses between threads faster than objects do. A null leaves a document to the reader. */
  json: string;
}

/** In characters. The reader holds all of a batch in memory at once. */
const BATCH_LENGTH = 30_000;
/** The reader would get to a longer document before it was done here, and both would hold it in memory. */
const LONGEST_DOCUMENT = 2 ** 20;

/** What has an error, an alias or an integer that JSON would round is left to the reader, which alone reports. */
function jsonOf(chunk: Chunk): string {
  if (chunk.text.length > LONGEST_DOCUMENT) return "null";
  try {
    const { parsed, broken } = loadAsKubectl(chunk, LOAD_OPTIONS.kubectl);
    return !broken && needsNoExpansion(chunk.text, parsed) ? JSON.stringify(parsed) : "null";
  } catch {
    return "null";
  }
}

/** Parses a file's documents for a reader on another thread, which will call `readDocuments` on the same text. */
export function* parseAhead(text: string): Generator<ParsedBatch> {
  const chunks = splitDocuments(withoutByteOrderMark(text));
  for (let first = 0, end = 0; first < chunks.length; first = end) {
    for (let length = 0; length < BATCH_LENGTH && end < chunks.length; end++) {
      length += (chunks[end] as Chunk).text.length;
    }
    yield { first, end, json: `[${chunks.slice(first, end).map(jsonOf).join()}]` };
  }
}
