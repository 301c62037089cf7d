import { InputErrors } from "../common/input-errors.ts";
import { type Json, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import { parseSource } from "../yaml/source.ts";
import type { Host } from "./host.ts";
import { listed } from "./kustomize.ts";
import type { Input } from "./manifest-files.ts";
import { textOf } from "./read.ts";

/** A strategic merge or a list of operations, and what selects its objects. */
interface Patch {
  body: Json;
  target: Json | undefined;
}

/** A name in a target may be a pattern, which is taken to match. */
function selects({ body, target }: Patch, object: Json): boolean {
  const kind = stringAt(target ?? body, ["kind"]);
  const name = target ? stringAt(target, ["name"]) : stringAt(body, ["metadata", "name"]);
  if (kind && kind !== stringAt(object, ["kind"])) return false;
  return !name || /[*+|[(]/.test(name) || name === stringAt(object, ["metadata", "name"]);
}

function sets({ body }: Patch, path: JsonPath): boolean {
  if (!Array.isArray(body)) return (valueAt(body, path) ?? null) !== null;
  return body.some((operation) => {
    const steps = (stringAt(operation, ["path"]) ?? "").split("/").slice(1);
    const isAbove = steps.every((step, at) => step.replaceAll("~1", "/").replaceAll("~0", "~") === String(path[at]));
    return isAbove && valueAt(operation, ["value", ...path.slice(steps.length)]) !== undefined;
  });
}

/** What the kustomizations among some inputs do to a file's objects, in every build that has the file. */
export class KustomizeBuilds {
  readonly #host: Host;
  readonly #inputs: ReadonlyMap<string, Input>;
  readonly #byFolder = new Map<string, Json>();
  /** For a file or a folder, the folders whose kustomization lists it. */
  readonly #listers = new Map<string, string[]>();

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

  /** One of the namespaces that replace those of a file's objects, and the name of a Namespace. */
  namespaceOf(file: string): string | undefined {
    return this.#inEveryBuild(file, (kustomization) => stringAt(kustomization, ["namespace"]) || undefined);
  }

  /** One of the folders whose patches give an object a field. */
  patcherOf(file: string, object: Json, path: JsonPath): string | undefined {
    return this.#inEveryBuild(file, (kustomization, folder) =>
      this.#patchesOf(kustomization, folder).some((patch) => selects(patch, object) && sets(patch, path))
        ? folder
        : undefined,
    );
  }

  #inEveryBuild(
    member: string,
    find: (kustomization: Json, folder: string) => string | undefined,
    below: readonly string[] = [],
  ): string | undefined {
    if (below.includes(member)) return undefined;
    const found = (this.#listers.get(member) ?? []).map((folder) => {
      const own = [...this.#withComponents(folder)].flatMap((one) => find(this.#byFolder.get(one) ?? null, one) ?? []);
      return own[0] ?? this.#inEveryBuild(folder, find, [...below, member]);
    });
    return found.includes(undefined) ? undefined : found[0];
  }

  /** A component works on the resources of the kustomization that lists it. */
  #withComponents(start: string): Set<string> {
    const folders = new Set([start]);
    for (const folder of folders) {
      for (const entry of listed(this.#byFolder.get(folder) ?? null, "components"))
        folders.add(this.#host.path.resolve(folder, entry));
    }
    return folders;
  }

  #patchesOf(kustomization: Json, folder: string): Patch[] {
    return ["patches", "patchesStrategicMerge", "patchesJson6902"]
      .flatMap((key) => valueAt(kustomization, [key]) ?? [])
      .flatMap((entry) => {
        const path = typeof entry === "string" ? entry : stringAt(entry, ["path"]);
        const text = path?.includes("\n") ? path : stringAt(entry, ["patch"]);
        const bodies = text ? documentsOf(() => text) : this.#documentsAt(this.#host.path.resolve(folder, path ?? ""));
        return bodies.map((body) => ({ body, target: valueAt(entry, ["target"]) }));
      });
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
