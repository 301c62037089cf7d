import { judgeValue } from "../admission/index.ts";
import { type StorageEffect, storageEffects } from "../analysis/storage.ts";
import { rulesReading } from "../analysis/visibility.ts";
import { type Json, jsonEquals, stringifyJson } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import { documentPathOf, formatPath, type SchemaPath } from "../crd/path.ts";
import { hasTransitionRules } from "../crd/rules.ts";
import type { Structural } from "../crd/structural.ts";
import { nodesOn, structuralAt } from "../crd/walk.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { changeOf, compatible, foundBy, show, suspected, unknown } from "./effects.ts";
import { keepsUndeclared } from "./schema/children.ts";
import { type Route, routesOf } from "./stored-versions.ts";
import type { Caveat, Comparison, PartChange, Sides } from "./types.ts";
import { lossWitness } from "./witness/losses.ts";
import { keywordsAboveSee } from "./witness/side-effects.ts";
import { Trial } from "./witness/trial.ts";

const MAX_NAMED = 5;

function effectsIn(crd: CrdModel, name: string): StorageEffect[] {
  const [served, storage] = [crd.version(name), crd.storage];
  return served?.isServed && storage && !crd.hasConversionWebhook ? storageEffects(served, storage) : [];
}

function wording({ kind, value }: StorageEffect): string {
  if (kind === "default") return `gives it the default ${show(value)}`;
  const what = {
    field: "the field",
    keys: "its undeclared keys",
    null: "a null",
    metadata: "unknown keys in its metadata",
  };
  return `drops ${what[kind]}`;
}

function onlyIn(effects: readonly StorageEffect[], others: readonly StorageEffect[]): StorageEffect[] {
  const known = new Set(others.map((other) => stringifyJson(other)));
  return effects.filter((effect) => !known.has(stringifyJson(effect)));
}

/** Tells whether a path lies in a field that is dropped as a whole. */
function withinDropped(effects: readonly StorageEffect[]): (path: SchemaPath) => boolean {
  const dropped = new Set(effects.filter(({ kind }) => kind === "field").map(({ path }) => formatPath(path)));
  return (path) => path.some((_, end) => dropped.has(formatPath(path.slice(0, end + 1))));
}

/** Whether an object of that schema can have anything at a path. */
function canHold(root: Structural, path: SchemaPath): boolean {
  const depth = nodesOn(root, path).length - 1;
  return depth === path.length || keepsUndeclared(root, path.slice(0, depth));
}

/** Whether an object that is read with a default of the storage version's can be written back. */
function suitsServed(root: Structural, { path, value }: StorageEffect, options: VersionOptions): boolean {
  const node = structuralAt(root, path);
  const isValid = !node || judgeValue(node.schema, value as Json, options).length === 0;
  return isValid && !keywordsAboveSee(root, path) && rulesReading(root, path).length === 0;
}

/** What one way through storage now does, or no longer does, to the objects of a version that both CRDs serve. */
function routeChanges(route: Route, name: string, options: VersionOptions): [SchemaPath, PartChange][] {
  const [before, after] = [effectsIn(route.old, name), effectsIn(route.next, name)];
  const [gained, gone] = [onlyIn(after, before), onlyIn(before, after)];
  if (gained.length + gone.length === 0) return [];
  const versions = { old: route.old.version(name), next: route.next.version(name) } as Sides<VersionModel>;
  const [oldRoot, root] = [versions.old.root, versions.next.root];
  const storage = route.next.storage?.name;
  const subject =
    route.loss === "write" ? `the storage version ${storage}` : `${storage}, in which objects are stored,`;
  const trial = new Trial(versions, options);
  const [wasDropped, isDropped] = [withinDropped(before), withinDropped(after)];
  const witnessed = (effect: StorageEffect, message: string): PartChange =>
    suspected(lossWitness(trial, effect, route.loss), message);

  const judgeGained = (effect: StorageEffect): PartChange[] => {
    const message = `${subject} ${wording(effect)}`;
    if (canHold(oldRoot, effect.path) && !wasDropped(effect.path)) return [witnessed(effect, message)];
    return effect.kind === "default" && !suitsServed(root, effect, options)
      ? [unknown(`${message}, which the checks of ${name} can see`)]
      : [];
  };
  const judgeGone = (effect: StorageEffect): PartChange[] => {
    const { path, kind } = effect;
    const isReplaced = gained.some((other) => other.kind === kind && jsonEquals(other.path, path));
    if (!canHold(root, path) || isDropped(path) || isReplaced) return [];
    const message = `${subject} no longer ${wording(effect)}`;
    if (kind === "default") {
      const isOwnNow = jsonEquals(structuralAt(root, path)?.default, effect.value) && route.loss === "write";
      return isOwnNow ? [] : [witnessed(effect, message)];
    }
    const comparesStored =
      rulesReading(root, path).some(({ rule }) => rule.usesOldSelf) || hasTransitionsUnder(root, path);
    if (comparesStored) return [unknown(`${message}, so rules that compare with the stored value now see it`)];
    return route.loss === "write" ? [compatible(message)] : [];
  };
  return [
    ...gained.flatMap((effect) => judgeGained(effect).map((part): [SchemaPath, PartChange] => [effect.path, part])),
    ...gone.flatMap((effect) => judgeGone(effect).map((part): [SchemaPath, PartChange] => [effect.path, part])),
  ];
}

function hasTransitionsUnder(root: Structural, path: SchemaPath): boolean {
  const node = structuralAt(root, path);
  return node !== undefined && hasTransitionRules(node);
}

function listed(effects: readonly StorageEffect[]): string {
  const paths = effects.map(({ path }) => formatPath(path));
  const rest = paths.length - MAX_NAMED;
  return paths.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** Losses that need a client which uses what was added, so that no object of the old CRD can show them. */
function lossyAdditions({ old, next }: Sides<CrdModel>, version: VersionModel): Caveat[] {
  const [before, storage] = [old.version(version.name), next.storage];
  if (!version.isServed || !storage || next.hasConversionWebhook) return [];
  const isField = ({ kind }: StorageEffect): boolean => kind === "field";
  const dropped = effectsIn(next, version.name)
    .filter(isField)
    .filter(({ path }) => !before?.isServed || !canHold(before.root, path));
  const erased = before?.isServed ? [] : storageEffects(storage, version).filter(isField);
  const messages = [
    dropped.length > 0 &&
      `${version.name} now takes ${listed(dropped)}, which the storage version ${storage.name} drops`,
    erased.length > 0 &&
      `${version.name} lacks ${listed(erased)}, so a write through it erases that from a stored object`,
  ];
  return messages.flatMap((message) =>
    message ? { code: "lossy-addition", message, at: ["spec", "versions", version.index, "name"] } : [],
  );
}

function trustedConversion(crds: Sides<CrdModel>): Caveat[] {
  const [before, after] = [crds.old, crds.next].map(({ versions }) =>
    Object.fromEntries(versions.map(({ name, isStorage, written }) => [name, [isStorage, written.schema ?? null]])),
  );
  if (!crds.next.hasConversionWebhook || crds.next.versions.length < 2 || jsonEquals(before, after)) return [];
  const message = "the conversion webhook is taken on trust: whether stored data survives it was not checked";
  return [{ code: "trusted-conversion", message, at: ["spec", "conversion"] }];
}

/** What the upgrade does to data on its way through the versions that it is stored in. */
export function compareStorage(crds: Sides<CrdModel>, options: VersionOptions): Comparison {
  const { versions } = crds.next;
  const routes = routesOf(crds);
  const changes = versions.flatMap(({ name, isServed, index }) => {
    if (!isServed || !crds.old.version(name)?.isServed) return [];
    return routes
      .flatMap((route) => routeChanges(route, name, options))
      .map(([path, part]) => changeOf(foundBy("stored-data", part), name, documentPathOf(index, path), path));
  });
  const additions = versions.flatMap((version) => lossyAdditions(crds, version));
  return { changes, caveats: [...additions, ...trustedConversion(crds)] };
}
