import type { Json } from "../../common/json.ts";
import type { Entry } from "../tree.ts";

/** A new pair, or with no key a new list item. */
export interface Addition {
  key?: string | undefined;
  value: Json;
}

/** Writes changes to one collection, in its own style. */
export interface CollectionEditor {
  /** Gives an entry a new value. */
  replace(entry: Entry, addition: Addition): void;
  /** Drops the entries that are not kept, and puts `additions[i]` before entry i, or last. Call it last. */
  rearrange(kept: readonly boolean[], additions: readonly (readonly Addition[] | undefined)[]): void;
}
