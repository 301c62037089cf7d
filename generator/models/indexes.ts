import { groupBy } from "../common/group.ts";
import { compareText } from "../common/json.ts";
import type { OutputFile } from "../common/output.ts";
import { renderTemplate } from "../common/templates.ts";
import type { Model } from "./model.ts";
import { modelNames } from "./names.ts";

function sortedGroups(models: readonly Model[], keyOf: (model: Model) => string): [string, Model[]][] {
  return [...groupBy(models, keyOf)].sort(([a], [b]) => compareText(a, b));
}

/** A kind named `Index` has the usual file name, at least where case does not count. */
function indexName(models: readonly Model[]): string {
  return models.some(({ kind }) => kind.toLowerCase() === "index") ? "_index" : "index";
}

/** The starts of a name at which a word ends, the longest first. */
function stemsOf(name: string): string[] {
  return [...name.matchAll(/(?![a-z\d])/g)].map(({ index }) => name.slice(0, index)).reverse();
}

/**
 * `GatewayClass` could be a kind, or the `spec.class` of `Gateway`. A name goes to the kind whose own name is its
 * longest start, whatever fields the two have, so that a new field never changes what a name means.
 */
function ownerFinder(models: readonly Model[]): (name: string) => Model | undefined {
  const owners = new Map<string, Model>();
  for (const role of [
    "partial",
    "resource",
    "allowedLabels",
    "allowedLabel",
    "stored",
    "define",
    "validate",
    "type",
  ] as const) {
    for (const model of models.toReversed()) owners.set(modelNames(model.kind)[role], model);
  }
  return (name) => owners.get(stemsOf(name).find((stem) => owners.has(stem)) ?? "");
}

function versionIndex(folder: string, unsorted: readonly Model[]): OutputFile {
  const models = unsorted.toSorted((a, b) => compareText(a.kind, b.kind));
  const ownerOf = ownerFinder(models);
  const modules = models.map((model) => {
    const isOwn = (name: string): boolean => ownerOf(name) === model;
    const names = [...model.values.filter(isOwn), ...model.types.filter(isOwn).map((name) => `type ${name}`)];
    return { file: model.kind, isWhole: names.length === model.values.length + model.types.length, names };
  });
  return { path: `${folder}/${indexName(models)}.ts`, text: renderTemplate("models/version.ts.hbs", { modules }) };
}

function groupIndex(group: string, models: readonly Model[]): OutputFile {
  const versions = sortedGroups(models, ({ version }) => version).map(([version, kinds]) => ({
    name: version.replaceAll("-", "_"),
    file: `${version}/${indexName(kinds)}`,
  }));
  return { path: `${group}/index.ts`, text: renderTemplate("models/group.ts.hbs", { versions }) };
}

/** An index for each group, and one for each of its versions. */
export function emitIndexes(models: readonly Model[]): OutputFile[] {
  return [
    ...sortedGroups(models, ({ group }) => group).map(([group, members]) => groupIndex(group, members)),
    ...sortedGroups(models, ({ group, version }) => `${group}/${version}`).map(([path, kinds]) =>
      versionIndex(path, kinds),
    ),
  ];
}
