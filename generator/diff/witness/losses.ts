import type { StorageEffect } from "../../analysis/storage.ts";
import type { SchemaPath } from "../../crd/path.ts";
import type { Placed } from "../../synthesis/objects.ts";
import type { Evidence } from "../types.ts";
import { mayStemFrom, searchAround } from "./histories.ts";
import { blameLoss, type Trial } from "./trial.ts";

const UNDECLARED = "undeclared";

function* examples(trial: Trial, { path, kind }: StorageEffect): Generator<Placed | undefined> {
  const under = (...names: string[]): SchemaPath => [
    ...path,
    ...names.map((name) => ({ kind: "property" as const, name })),
  ];
  if (kind === "default") yield trial.builder.withUndeclared(path, undefined);
  if (kind === "default" || kind === "null") return yield trial.builder.withUndeclared(path, null);
  if (kind === "metadata") return yield trial.builder.withUndeclared(under("metadata", UNDECLARED), "a");
  if (kind === "field") return yield* [trial.builder.withSample(path), trial.builder.withUndeclared(path, "a")];
  yield trial.builder.withSample([...path, { kind: "values" }]);
  for (const value of ["a", { [UNDECLARED]: "a" }]) yield trial.builder.withUndeclared(under(UNDECLARED), value);
}

/** Looks for a history that ends otherwise for what storage does to an object as it is written, or read. */
export function lossWitness(trial: Trial, effect: StorageEffect, loss: "write" | "read"): Evidence | undefined {
  const { client } = trial;
  for (const example of examples(trial, effect)) {
    if (!example) continue;
    const { object, at } = example;
    const evidence =
      loss === "write"
        ? trial.judge(example, blameLoss)
        : trial.search([[...client.write("create", object), "upgrade", client.read(object)]], (fault) =>
            blameLoss(fault, at),
          );
    if (evidence) return evidence;
  }
  const found = searchAround(trial, effect.path);
  if (found || effect.kind !== "default") return found;
  // It may show only inside the default of what holds it, in an object that lacks that.
  return searchAround(trial, effect.path.slice(0, -1), { isBlamed: (fault) => mayStemFrom(trial, effect.path, fault) });
}
