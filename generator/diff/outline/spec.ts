import { jsonEquals } from "../../common/json.ts";
import type { CrdModel } from "../../crd/model.ts";
import type { Crd } from "../../crd/types.ts";
import { breaking, compatible, describe, unknown } from "../effects.ts";
import type { Check, PartChange, Sides } from "../types.ts";

type Spec = Crd["spec"];

interface SpecSite extends Sides<Spec> {
  crds: Sides<CrdModel>;
}

function conversion({ old, next }: Sides<Spec>): PartChange[] {
  const [before, after] = [old, next].map((spec) => ({ strategy: "None", ...spec.conversion }));
  if (jsonEquals(before, after)) return [];
  const message =
    before?.strategy === after?.strategy
      ? "the conversion webhook changed"
      : describe("conversion strategy", before?.strategy, after?.strategy);
  return [unknown(message, "conversion")];
}

function storage({ crds: { old, next } }: SpecSite): PartChange[] {
  const [before, after] = [old.storage?.name, next.storage?.name];
  if (before === after) return [];
  const trust = next.hasConversionWebhook ? ", and the conversion webhook is taken on trust" : "";
  const message = `${describe("storage version", before, after)}; objects stay as they are stored until they are written again${trust}`;

  return [next.storage ? compatible(message, "versions", next.storage.index, "storage") : unknown(message, "versions")];
}

export const SPEC_CHECKS: readonly Check<SpecSite>[] = [
  ...(["group", "scope"] as const).map((key) => ({
    name: key === "group" ? ("names" as const) : key,
    keys: [key],
    run: ({ old, next }: Sides<Spec>) => [breaking(describe(key, old[key], next[key]), key)],
  })),
  { name: "conversion", keys: ["conversion"], run: conversion },
  // The rest of these two has checks of its own.
  { name: "storage-version", keys: ["names", "versions"], run: storage },
];
