import type { Json } from "../common/json.ts";
import type { SourceDocument, SourceFile } from "./source.ts";

/** The file's text with some documents changed to new values. Every byte that the change does not need stays. */
export declare function rewriteSource(source: SourceFile, values: ReadonlyMap<SourceDocument, Json>): string;
