import { InputErrors } from "../common/input-errors.ts";
import { type Json, jsonEquals, stringAt, stringifyJson, valueAt } from "../common/json.ts";
import { parseSource } from "../yaml/source.ts";
import type { Host } from "./host.ts";
import { listed } from "./kustomize.ts";
import { type Patch, patched } from "./kustomize-patches.ts";
import type { Input } from "./manifest-files.ts";
import { textOf } from "./read.ts";

/** What one build makes of something, and the last folder that changed it. */
interface Built<T> {
  value: T;
  folder: string | undefined;
  /** Whether no kustomization builds on it. */
  isFinal: boolean;
}

/** What the kustomizations among some inputs do to a file's objects, in every build that has the file. */
export class KustomizeBuilds {
  readonly #host: Host;
  readonly #inputs: ReadonlyMap<string, Input>;
  readonly #byFolder = new Map<string, Json>();
  /** For a file or a folder, the folders whose kustomization lists it. */
  readonly #listers = new Map<string, string[]>();
  readonly #patches = new Map<string, Patch[]>();

  constructor(host: Host, inputs: readonly Input[]) {
    this.#host = host;
    this.#inputs = new Map(inputs.map((input) => [input.path, input]));
    for (const { path } of inputs.filter(({ isKustomization }) => isKustomization)) {
      const [folder, [kustomization = null]] = [host.path.dirname(path), this.#documentsAt(path)];
      this.#byFolder.set(folder, kustomization);
      for (const entry of listed(kustomization, "resources", "bases", "components")) {
        const member = host.path.resolve(folder, entry);
        this.#listers.set(member, [...(this.#listers.get(member) ?? []), folder]);
      }
    }
  }

  /** The namespaces that the builds give a file's objects, and the names that they give a Namespace. */
  namespacesOf(file: string, written: string): string[] {
    const change = (namespace: string, folder: string): string =>
      stringAt(this.#byFolder.get(folder), ["namespace"]) || namespace;
    return this.#inEachBuild(file, written, change).flatMap(({ value, isFinal }) => (isFinal ? value : []));
  }

  /** The forms that the builds' patches give a custom resource, those on the way included. */
  patchedForms(file: string, object: Json): Built<Json>[] {
    return this.#inEachBuild<Json>(file, object, (value, folder) =>
      this.#patchesOf(folder).reduce<Json | undefined>((last, patch) => last && patched(last, patch), value),
    );
  }

  /** Each result once. A `change` that gives nothing ends that build. */
  #inEachBuild<T>(file: string, start: T, change: (value: T, folder: string) => T | undefined): Built<T>[] {
    const results = new Map<string, Built<T>>();
    const seen = new Set<string>();
    const climb = (member: string, built: Built<T>, below: readonly string[]): void => {
      const text = stringifyJson(built.value);
      if (seen.has(member + text)) return;
      seen.add(member + text);
      const listers = (this.#listers.get(member) ?? []).filter((folder) => !below.includes(folder));
      if (!results.get(text)?.isFinal) results.set(text, { ...built, isFinal: listers.length === 0 });
      for (const lister of listers) {
        const next = this.#withComponents(lister, member).reduce<Built<T> | undefined>((last, folder) => {
          const value = last && change(last.value, folder);
          if (value === undefined) return undefined;
          return jsonEquals(value, last?.value) ? last : { value, folder, isFinal: false };
        }, built);
        if (next) climb(lister, next, [...below, lister]);
      }
    };
    climb(file, { value: start, folder: undefined, isFinal: false }, []);
    return [...results.values()];
  }

  /** The components work first, on the resources of their kustomization and of the components before them. */
  #withComponents(folder: string, member?: string, above: readonly string[] = []): string[] {
    if (above.includes(folder)) return [];
    const components = listed(this.#byFolder.get(folder) ?? null, "components").map((entry) =>
      this.#host.path.resolve(folder, entry),
    );
    const later = components.slice(components.indexOf(member ?? "") + 1);
    return [...later.flatMap((one) => this.#withComponents(one, undefined, [...above, folder])), folder];
  }

  #patchesOf(folder: string): Patch[] {
    const patches =
      this.#patches.get(folder) ??
      ["patchesStrategicMerge", "patches", "patchesJson6902"]
        .flatMap((key) => valueAt(this.#byFolder.get(folder), [key]) ?? [])
        .flatMap((entry) => {
          const path = typeof entry === "string" ? entry : stringAt(entry, ["path"]);
          const text = path?.includes("\n") ? path : stringAt(entry, ["patch"]);
          const bodies = text
            ? documentsOf(() => text)
            : this.#documentsAt(this.#host.path.resolve(folder, path ?? ""));
          return bodies.map((body) => ({ body, target: valueAt(entry, ["target"]) }));
        });
    this.#patches.set(folder, patches);
    return patches;
  }

  #documentsAt(path: string): Json[] {
    const input = this.#inputs.get(path);
    return input ? documentsOf(() => textOf(this.#host, input)) : [];
  }
}

/** What cannot be read does nothing, so the manifest keeps its errors. */
function documentsOf(text: () => string): Json[] {
  return (new InputErrors().attempt(() => parseSource("", text()).documents) ?? []).map(({ value }) => value);
}
