import { LOAD_OPTIONS } from "./dialects.ts";
import { needsNoExpansion } from "./expand.ts";
import { loadAsKubectl } from "./kubectl-load.ts";
import { type Chunk, splitDocuments, withoutByteOrderMark } from "./split.ts";

/** Some of a file's documents, from the one with the index `first` on. */
export interface ParsedBatch {
  first: number;
  /** As JSON, which crosses between threads faster than objects do. Undefined leaves a document to the reader. */
  values: (string | undefined)[];
}

const BATCH_SIZE = 32;
/** The reader would get to a longer document before it was done here, and both would hold it in memory. */
const LONGEST_DOCUMENT = 2 ** 20;

/** What has an error, an alias or an integer that JSON would round is left to the reader, which alone reports. */
function jsonOf(chunk: Chunk): string | undefined {
  if (chunk.text.length > LONGEST_DOCUMENT) return undefined;
  try {
    const { parsed, broken } = loadAsKubectl(chunk, LOAD_OPTIONS.kubectl);
    return !broken && needsNoExpansion(chunk.text, parsed) ? JSON.stringify(parsed) : undefined;
  } catch {
    return undefined;
  }
}

/** Parses a file's documents for a reader on another thread, which will call `readDocuments` on the same text. */
export function* parseAhead(text: string): Generator<ParsedBatch> {
  const chunks = splitDocuments(withoutByteOrderMark(text));
  for (let first = 0; first < chunks.length; first += BATCH_SIZE) {
    yield { first, values: chunks.slice(first, first + BATCH_SIZE).map(jsonOf) };
  }
}
