import { fieldOf, harmless } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";

const keys = ["description", "title", "example", "externalDocs"];

export const notes: Check<NodePair> = {
  name: "description",
  keys,
  run: ({ old, next }) => harmless(keys, (key) => ({ old: fieldOf(old.schema, key), next: fieldOf(next.schema, key) })),
};
