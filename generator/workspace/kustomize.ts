import { InputErrors } from "../common/input-errors.ts";
import { type Json, stringAt, valueAt } from "../common/json.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { parseSource } from "../yaml/source.ts";
import type { Host } from "./host.ts";
import { type NamedFile, textOf } from "./read.ts";

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export type FileAt = (path: string) => Pick<NamedFile, "path" | "text"> | undefined;

/** What kustomize reads a file for, other than to emit it. */
export type KustomizeRole = "patch" | "kustomize-input";

/** An entry is text, or a mapping with a path. An inline patch is text too, but names no file. */
export function listed(holder: Json, ...keys: string[]): string[] {
  return keys
    .flatMap((key) => valueAt(holder, [key]) ?? [])
    .flatMap((entry) => (typeof entry === "string" ? entry : (stringAt(entry, ["path"]) ?? [])));
}

/** The files that go into a ConfigMap, a Secret or a chart. One may be written `key=path`. */
function dataFiles(generator: Json): string[] {
  return [
    ...listed(generator, "files").map((entry) => entry.slice(entry.indexOf("=") + 1)),
    ...listed(generator, "envs", "env", "valuesFile", "additionalValuesFiles"),
  ];
}

/** Whether kustomize keeps an object to itself. Any value but "false" says so. */
export function isLocalConfig(object: Json): boolean {
  const mark = valueAt(object, ["metadata", "annotations", "config.kubernetes.io/local-config"]);
  return mark !== undefined && String(mark) !== "false";
}

/** The files that the kustomizations in some folders read, and that none of them emits. */
export function unemittedFiles(host: Host, folders: Iterable<string>, fileAt: FileAt): Map<string, KustomizeRole> {
  const { resolve, join } = host.path;
  const roles = new Map<string, KustomizeRole>();
  const resourcesByFolder = new Map<string, string[]>();
  const pluginFolders = new Set<string>();
  // A file that is among the inputs has its errors reported when it is judged.
  const errors = new InputErrors();

  const objectsIn = (text: () => string): Json[] =>
    manifestsOf(errors.attempt(() => parseSource("", text()).documents) ?? []).map(({ value }) => value);

  function objectsAt(...paths: string[]): Json[] {
    const [file] = paths.flatMap((path) => fileAt(path) ?? []);
    return file ? objectsIn(() => textOf(host, file)) : [];
  }

  const kustomizationsOf = (folder: string): Json[] =>
    objectsAt(...KUSTOMIZATION_NAMES.map((name) => join(folder, name)));

  function note(role: KustomizeRole, folder: string, paths: readonly string[]): void {
    for (const path of paths) roles.set(resolve(folder, path), role);
  }

  /** The settings of generators and transformers: inline, in a file, or the resources of a folder. */
  function pluginsAt(folder: string, entry: string, seen: Set<string>): Json[] {
    if (entry.includes("\n")) return objectsIn(() => entry);
    const path = resolve(folder, entry);
    if (seen.has(path)) return [];
    seen.add(path);
    const [kustomization] = kustomizationsOf(path);
    if (kustomization) {
      pluginFolders.add(path);
      return listed(kustomization, "resources", "bases").flatMap((inner) => pluginsAt(path, inner, seen));
    }
    const plugins = objectsAt(path);
    // One that does not parse stays among the manifests, where that is reported.
    if (plugins.length > 0) roles.set(path, "kustomize-input");
    return plugins;
  }

  for (const folder of folders) {
    for (const kustomization of kustomizationsOf(folder)) {
      const entries = (...keys: string[]): string[] => listed(kustomization, ...keys);
      resourcesByFolder.set(
        folder,
        entries("resources", "bases").map((entry) => resolve(folder, entry)),
      );
      const plugins = entries("generators", "transformers", "validators")
        .flatMap((entry) => pluginsAt(folder, entry, new Set()))
        // Another plugin may well emit the files that it names, as KSOPS does.
        .filter((plugin) => stringAt(plugin, ["apiVersion"]) === "builtin");
      const generators = ["configMapGenerator", "secretGenerator", "helmCharts"].flatMap(
        (key) => valueAt(kustomization, [key]) ?? [],
      );
      note("kustomize-input", folder, [
        ...entries("replacements", "configurations", "openapi"),
        ...plugins.flatMap((plugin) => listed(plugin, "replacements", "targetFilePath")),
        ...[...generators, ...plugins].flatMap(dataFiles),
      ]);
      note("patch", folder, [
        ...entries("patches", "patchesStrategicMerge", "patchesJson6902"),
        ...plugins.flatMap((plugin) => listed(plugin, "path", "paths")),
      ]);
    }
  }
  for (const [folder, resources] of resourcesByFolder) {
    if (!pluginFolders.has(folder)) for (const resource of resources) roles.delete(resource);
  }
  return roles;
}
