import { LAST_APPLIED } from "../../admission/apply/last-applied.ts";
import { isObject, type JsonObject, type JsonPath, jsonEquals } from "../../common/json.ts";
import type { CrdModel } from "../../crd/model.ts";
import type { Crd } from "../../crd/types.ts";
import { breaking, changeOf, compatible, describe, fieldOf, runChecks, show, unknown, without } from "../effects.ts";
import type { Check, Comparison, PartChange, Sides } from "../types.ts";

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

const SPEC_CHECKS: readonly Check<SpecSite>[] = [
  ...(["group", "scope"] as const).map((key) => ({
    name: key === "group" ? ("names" as const) : key,
    keys: [key],
    run: ({ old, next }: Sides<Spec>) => [breaking(describe(key, old[key], next[key]), key)],
  })),
  { name: "conversion", keys: ["conversion"], run: conversion },
  // The rest of these two has checks of its own.
  { name: "storage-version", keys: ["names", "versions"], run: storage },
];

type Names = Crd["spec"]["names"];

function kubectlNames({ kind, plural, singular, shortNames }: Names): unknown[] {
  return [plural, singular || kind.toLowerCase(), ...[shortNames ?? []].flat()];
}

function renaming({ next }: Sides<Names>, name: unknown, message: string, key: string): PartChange {
  return kubectlNames(next).includes(name)
    ? compatible(message, key)
    : breaking(`${message}, so kubectl no longer knows ${show(name)}`, key);
}

function aliases(sides: Sides<Names>, key: "shortNames" | "categories"): PartChange[] {
  const [before = [], after = []] = [sides.old[key], sides.next[key]].map((list) => [list ?? []].flat());
  return [
    ...without(before, after).map((name) => {
      const message = describe(`${key}:`, name, undefined);
      return key === "shortNames"
        ? renaming(sides, name, message, key)
        : compatible(`${message}, so kubectl no longer lists these objects under it`, key);
    }),
    ...without(after, before).map((name) => compatible(describe(`${key}:`, undefined, name), key)),
  ];
}

/** The server fills these two in from the kind. */
function derived(sides: Sides<Names>): PartChange[] {
  const [before, after] = [sides.old, sides.next].map(({ kind, singular, listKind }) => ({
    singular: singular || kind.toLowerCase(),
    listKind: listKind || `${kind}List`,
  }));
  if (sides.old.kind !== sides.next.kind) return [];
  return (["singular", "listKind"] as const)
    .filter((key) => before?.[key] !== after?.[key])
    .map((key) => {
      const message = describe(key, before?.[key], after?.[key]);
      return key === "singular" ? renaming(sides, before?.singular, message, key) : unknown(message, key);
    });
}

const NAME_CHECKS: readonly Check<Sides<Names>>[] = [
  ...(["kind", "plural"] as const).map((key) => ({
    name: "names" as const,
    keys: [key],
    run: ({ old, next }: Sides<Names>) => [breaking(describe(key, old[key], next[key]), key)],
  })),
  ...(["shortNames", "categories"] as const).map((key) => ({
    name: "names" as const,
    keys: [key],
    run: (sides: Sides<Names>) => aliases(sides, key),
  })),
  { name: "names", keys: ["singular", "listKind"], run: derived },
];

const SET_BY_SERVER = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"];

function entries(sides: Sides<JsonObject>, key: string, noun: string): PartChange[] {
  const [old = {}, next = {}] = [sides.old[key], sides.next[key]].map((map) => (isObject(map) ? map : {}));
  const names = new Set([...Object.keys(old), ...Object.keys(next)]);
  return [...names]
    .filter((name) => name !== LAST_APPLIED && fieldOf(old, name) !== fieldOf(next, name))
    .map((name) => compatible(describe(`${noun} ${name}:`, fieldOf(old, name), fieldOf(next, name)), key, name));
}

const METADATA_CHECKS: readonly Check<Sides<JsonObject>>[] = [
  { name: "metadata", keys: SET_BY_SERVER, run: () => [] },
  { name: "metadata", keys: ["labels"], run: (sides) => entries(sides, "labels", "label") },
  { name: "metadata", keys: ["annotations"], run: (sides) => entries(sides, "annotations", "annotation") },
];

/** The server writes a CRD's status itself. */
const TOP_CHECKS: readonly Check<unknown>[] = [{ name: "crd", keys: ["metadata", "spec", "status"], run: () => [] }];

/** The changes to a CRD outside its versions. */
export function outlineChanges(crds: Sides<CrdModel>): Comparison["changes"] {
  const part = <T extends object>(
    checks: readonly Check<Sides<T> & { crds: Sides<CrdModel> }>[],
    pick: (crd: Crd) => T,
    ...origin: JsonPath
  ): Comparison["changes"] => {
    const sides = { old: pick(crds.old.document), next: pick(crds.next.document) };
    return runChecks(checks, { ...sides, crds }, sides).map((part) => changeOf(part, "", origin));
  };
  return [
    ...part(SPEC_CHECKS, (crd) => crd.spec, "spec"),
    ...part(NAME_CHECKS, (crd) => crd.spec.names, "spec", "names"),
    ...part(METADATA_CHECKS, (crd) => crd.metadata as JsonObject, "metadata"),
    ...part(TOP_CHECKS, (crd) => crd),
  ];
}
