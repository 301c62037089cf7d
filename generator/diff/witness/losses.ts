import type { StorageEffect } from "../../analysis/storage.ts";
import type { SchemaPath } from "../../crd/path.ts";
import type { Placed } from "../../synthesis/objects.ts";
import type { Witness } from "../types.ts";
import type { Trial } from "./trial.ts";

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

/** Looks for an object that both CRDs accept, and that comes back otherwise for what storage does to it. */
export function lossWitness(trial: Trial, effect: StorageEffect, loss: "write" | "read"): Witness | undefined {
  for (const example of examples(trial, effect)) {
    const witness = example && trial.judgeLoss(example);
    if (witness) return { ...witness, loss };
  }
  return undefined;
}
