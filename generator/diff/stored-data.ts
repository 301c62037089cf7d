import { isOnScalePath } from "../analysis/guarantees.ts";
import { canHold, mayRelyOnRatcheting } from "../analysis/holding.ts";
import { type StorageEffect, storageEffects } from "../analysis/storage.ts";
import { rulesReading } from "../analysis/visibility.ts";
import { jsonEquals, stringifyJson } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import { documentPathOf, formatPath, type SchemaPath } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import { nodesOn, type SchemaNode, schemaNodes, structuralAt } from "../crd/walk.ts";
import { changeOf, compatible, foundBy, show, suspected } from "./effects.ts";
import { fitsEveryOwner, isDefaultHarmless, versionsInUse } from "./proof/defaults.ts";
import { isSeenFromAbove, mayBeEmptied } from "./proof/kept.ts";
import type { NodePair, Upgrade } from "./site.ts";
import { type Route, routesOf } from "./stored-versions.ts";
import type { Caveat, Comparison, PartChange, Sides } from "./types.ts";
import { searchAround } from "./witness/histories.ts";
import { lossWitness } from "./witness/losses.ts";

const MAX_NAMED = 5;

/** The keywords that judge, or merge, the parts of a value together. */
const OF_WHOLES = [
  "allOf",
  "anyOf",
  "oneOf",
  "not",
  "maxProperties",
  "x-kubernetes-list-type",
  "x-kubernetes-validations",
];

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
    metadata: "what a resource cannot hold, such as unknown keys in its metadata",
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

/**
 * The defaults of storage that the effects leave out because this version fills the field itself. They still reach an
 * object that another version wrote, that the scale made, or whose status a create dropped, and one that is itself
 * a default of storage.
 */
function hiddenDefaults(route: Route, side: "old" | "next", { versions }: NodePair): StorageEffect[] {
  const [store, version] = [route[side].storage, versions[side]];
  const [before, after] = [route.old.storage, route.next.storage];
  const isOwnChange = before?.name === after?.name && before?.isServed && after?.isServed;
  if (!store || isOwnChange || route[side].hasConversionWebhook) return [];
  const writers = versions.old.crd.served;
  return schemaNodes(store.schema).flatMap(({ path, schema: { default: value } }) => {
    if (value === undefined || value === null || !structuralAt(version.root, path)) return [];
    const isStatus = formatPath(path) === "status" && writers.some(({ hasStatus }) => hasStatus);
    const isFilled = ({ root }: VersionModel): boolean => structuralAt(root, path)?.default !== undefined;
    const holder = path.slice(0, -1);
    const isInDefault = nodesOn(store.root, holder).some((node) => node.default !== undefined);
    const isSure =
      writers.every(isFilled) && !isStatus && !isInDefault && !writers.some((one) => isOnScalePath(one, holder));
    return isSure ? [] : [{ path, kind: "default" as const, value }];
  });
}

function checksWhole({ schema }: SchemaNode): boolean {
  return OF_WHOLES.some((key) => key in schema);
}

/** Whether a value that storage used to drop, and now keeps, can meet a check: later writes compare or merge with it. */
function meetsChecks({ versions }: NodePair, path: SchemaPath): boolean {
  const isChecked = ({ next }: Sides<VersionModel>): boolean => {
    const { root } = next;
    const node = structuralAt(root, path);
    const isCheckedInside = node !== undefined && schemaNodes(node.schema).some(checksWhole);
    return isCheckedInside || rulesReading(root, path).length > 0 || mayRelyOnRatcheting(next, path);
  };
  // An apply also needs the object to fit the version of each owner.
  const own = structuralAt(versions.next.root, path);
  return (
    isSeenFromAbove(versions, path) ||
    versionsInUse(versions).some(isChecked) ||
    (own !== undefined && !fitsEveryOwner(versions, path, own))
  );
}

/** What one way through storage now does, or no longer does, to the objects of a version that both CRDs serve. */
function routeChanges(route: Route, name: string, upgrade: Upgrade): [SchemaPath, PartChange][] {
  const versions = { old: upgrade.old.version(name), next: upgrade.next.version(name) } as Sides<VersionModel>;
  const site = upgrade.rootsOf(versions.old, versions.next);
  const [before = [], after = []] = (["old", "next"] as const).map((side) => {
    const effects = effectsIn(route[side], name);
    return [...effects, ...onlyIn(hiddenDefaults(route, side, site), effects)];
  });
  const [gained, gone] = [onlyIn(after, before), onlyIn(before, after)];
  const [oldRoot, root] = [versions.old.root, versions.next.root];
  const storage = route.next.storage?.name;
  const subject =
    route.loss === "write" ? `the storage version ${storage}` : `${storage}, in which objects are stored,`;
  const [wasDropped, isDropped] = [withinDropped(before), withinDropped(after)];
  const witnessed = (effect: StorageEffect, message: string): PartChange =>
    suspected(lossWitness(site.trial, effect, route.loss), message);

  const judgeGained = (effect: StorageEffect): PartChange[] => {
    const { path, kind } = effect;
    const message = `${subject} ${wording(effect)}`;
    const wasKept = canHold(oldRoot, path) && !wasDropped(path);
    const giver = kind === "default" ? structuralAt(route.next.storage?.root ?? root, path) : undefined;
    const droppedNull = kind === "null" && structuralAt(oldRoot, path)?.nullable === false;
    if (!giver) return wasKept && !droppedNull ? [witnessed(effect, message)] : [];
    const keptNull = wasKept && structuralAt(oldRoot, path)?.nullable !== false && !giver.nullable;
    if (keptNull || !isDefaultHarmless(site, path, giver)) return [witnessed(effect, message)];
    return wasKept ? [compatible(message)] : [];
  };
  const judgeGone = (effect: StorageEffect): PartChange[] => {
    const { path, kind } = effect;
    const isReplaced = gained.some((other) => other.kind === kind && jsonEquals(other.path, path));
    if (!canHold(root, path) || isDropped(path) || isReplaced) return [];
    const message = `${subject} no longer ${wording(effect)}`;
    if (kind === "default") {
      // Where this version now fills the field itself, the effect is gone though storage has the default still.
      const isGiven = (giver: Structural | undefined): boolean =>
        !!giver && jsonEquals(structuralAt(giver, path)?.default, effect.value);
      return isGiven(root) && isGiven(route.next.storage?.root) ? [] : [witnessed(effect, message)];
    }
    // Where this version lacked the field too, no client of it wrote there.
    const isLast = kind !== "null" && mayBeEmptied(versions.old, kind === "field" ? path.slice(0, -1) : path);
    if (canHold(oldRoot, path) && (isLast || meetsChecks(site, path)))
      return [suspected(searchAround(site.trial, path), `${message}, so later writes meet what is stored there`)];
    return route.loss === "write" ? [compatible(message)] : [];
  };
  return [
    ...gained.flatMap((effect) => judgeGained(effect).map((part): [SchemaPath, PartChange] => [effect.path, part])),
    ...gone.flatMap((effect) => judgeGone(effect).map((part): [SchemaPath, PartChange] => [effect.path, part])),
  ];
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
export function compareStorage(crds: Upgrade): Comparison {
  const { versions } = crds.next;
  const routes = routesOf(crds);
  const changes = versions.flatMap(({ name, isServed, index }) => {
    if (!isServed || !crds.old.version(name)?.isServed) return [];
    return routes
      .flatMap((route) => routeChanges(route, name, crds))
      .map(([path, part]) => changeOf(foundBy("stored-data", part), name, documentPathOf(index, path), path));
  });
  const additions = versions.flatMap((version) => lossyAdditions(crds, version));
  return { changes, caveats: [...additions, ...trustedConversion(crds)] };
}
