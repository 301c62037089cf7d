import type { StorageEffect } from "../../analysis/storage.ts";
import type { Json, JsonPath } from "../../common/json.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Placed } from "../../synthesis/objects.ts";
import type { Witness } from "../types.ts";
import type { Trial } from "./trial.ts";

const UNDECLARED = "undeclared";

/** An object with a value, or with none, at a path of which the old schema may declare only the start. */
function placed(trial: Trial, path: SchemaPath, value: Json | undefined): Placed | undefined {
  const { builder } = trial;
  const known = path.slice(0, nodesOn(builder.root, path).length - 1);
  if (known.length === path.length) return value === undefined ? builder.without(path) : builder.withValue(path, value);
  const node = trial.nodeAt(known);
  const rest: JsonPath = path
    .slice(known.length)
    .map((step) => (step.kind === "property" ? step.name : step.kind === "items" ? 0 : builder.solver.keyFor(node)));
  const holder = builder.withValue(known, builder.solver.samples.put(node, undefined, rest, value) as Json);
  return holder && { ...holder, at: [...holder.at, ...rest] };
}

function* examples(trial: Trial, { path, kind }: StorageEffect): Generator<Placed | undefined> {
  const under = (...names: string[]): SchemaPath => [
    ...path,
    ...names.map((name) => ({ kind: "property" as const, name })),
  ];
  if (kind === "default") yield placed(trial, path, undefined);
  if (kind === "default" || kind === "null") return yield placed(trial, path, null);
  if (kind === "metadata") return yield placed(trial, under("metadata", UNDECLARED), "a");
  if (kind === "field") return yield* [trial.builder.withSample(path), placed(trial, path, "a")];
  yield trial.builder.withSample([...path, { kind: "values" }]);
  for (const value of ["a", { [UNDECLARED]: "a" }]) yield placed(trial, under(UNDECLARED), value);
}

/** Looks for an object that both CRDs accept, and that comes back otherwise for what storage does to it. */
export function lossWitness(trial: Trial, effect: StorageEffect, loss: "write" | "read"): Witness | undefined {
  for (const example of examples(trial, effect)) {
    const witness = example && trial.judgeLoss(example);
    if (witness) return { ...witness, loss };
  }
  return undefined;
}
