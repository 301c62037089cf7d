import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editorFor } from "../emit/json-schemas.ts";

const CORPUS = join(import.meta.dirname, "../../../shared/corpus");

test("a JSON Schema takes each object of the corpus that the server created, unless it has an unknown field", () => {
  const wrong = [];
  const counts = { taken: 0, unknown: 0 };
  for (const file of readdirSync(CORPUS, { recursive: true }).filter((name) => name.endsWith(".jsonl"))) {
    let [crd, editor] = [];
    for (const text of readFileSync(join(CORPUS, file), "utf8").split("\n").filter(Boolean)) {
      const line = JSON.parse(text);
      if (line.crd) [crd, editor] = [line.crd, undefined];
      // Ratcheting lets an update keep what a new object may not have.
      if (line.crd || line.old || line.causes.length > 0) continue;
      editor ??= editorFor(crd);
      counts[line.unknownFields ? "unknown" : "taken"]++;
      if (editor(line.object) !== !line.unknownFields) wrong.push(`${file}: ${crd.metadata.name}: ${line.name}`);
    }
  }
  expect(wrong).toEqual([]);
  expect(counts.taken).toBeGreaterThan(1500);
  expect(counts.unknown).toBeGreaterThan(20);
}, 120_000);
