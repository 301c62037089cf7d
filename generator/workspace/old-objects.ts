import { type Diagnostic, error, InputError, warning } from "../common/diagnostic.ts";
import { type Json, stringAt } from "../common/json.ts";
import { manifestError } from "../crd/lookup.ts";
import { type Manifest, manifestsOf } from "../yaml/manifests.ts";
import type { Host } from "./host.ts";
import { readArguments } from "./read.ts";

/** The stored objects of `validate --old`, each found by its group, kind, namespace and name. */
export class OldObjects {
  readonly #byIdentity = new Map<string, Manifest>();
  readonly #paired = new Set<Manifest>();
  readonly #clusterScoped: ReadonlySet<string>;

  /** `clusterScoped` holds `Kind.group` for each kind whose namespace the server drops. */
  constructor(clusterScoped: ReadonlySet<string>) {
    this.#clusterScoped = clusterScoped;
  }

  async load(host: Host, patterns: readonly string[]): Promise<void> {
    const sources = await readArguments(host, patterns);
    for (const manifest of sources.flatMap(({ documents }) => manifestsOf(documents))) {
      const fault = manifestError(manifest);
      if (fault) throw new InputError(fault);
      const identity = this.#identify(manifest.value);
      const first = this.#byIdentity.get(identity)?.locate();
      if (first) {
        const message = `--old has ${identity} twice: here and at ${first.file}:${first.line}`;
        throw new InputError(error("duplicate-old", message, manifest.locate()));
      }
      this.#byIdentity.set(identity, manifest);
    }
  }

  predecessorOf(object: Json): Json | undefined {
    if (this.#byIdentity.size === 0) return undefined;
    const old = this.#byIdentity.get(this.#identify(object));
    if (old) this.#paired.add(old);
    return old?.value;
  }

  unpairedWarnings(): Diagnostic[] {
    return [...this.#byIdentity]
      .filter(([, old]) => !this.#paired.has(old))
      .map(([identity, old]) =>
        warning("unpaired-old", `no manifest updates ${identity}`, {
          ...old.locate(),
          hint: "An old object is paired by its kind, namespace and name.",
        }),
      );
  }

  #identify(object: Json): string {
    const kind = `${stringAt(object, ["kind"])}.${stringAt(object, ["apiVersion"])?.split("/")[0]}`;
    const namespace = this.#clusterScoped.has(kind)
      ? ""
      : `${stringAt(object, ["metadata", "namespace"]) || "default"}/`;
    return `${kind} ${namespace}${stringAt(object, ["metadata", "name"]) ?? ""}`;
  }
}
