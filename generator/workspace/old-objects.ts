import { type Diagnostic, error, InputError, warning } from "../common/diagnostic.ts";
import { type Json, stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { type Silencer, topicOf } from "../config/ignore.ts";
import { subjectOf } from "../crd/kinds.ts";
import { manifestError } from "../crd/lookup.ts";
import { isCrdOrXrd } from "../crd/outline.ts";
import type { Crd } from "../crd/types.ts";
import { crdValuesOf } from "../crossplane/derive.ts";
import { type Manifest, manifestsOf } from "../yaml/manifests.ts";
import type { SourceFile } from "../yaml/source.ts";
import { fullKindOf } from "./crds.ts";
import type { Host } from "./host.ts";
import { emptyFileWarnings, readArguments } from "./read.ts";

/** A manifest's stored object if it has one, or else the error that says why that cannot be told. */
export interface Pairing {
  old?: Json | undefined;
  doubt?: Diagnostic;
}

/** `namespace` is empty where none is written, or the server drops it. */
interface Identity {
  kind: string;
  namespace: string;
  name: string;
}

/** What was done to a manifest on its way to the server. */
type Prepare = (manifest: Manifest) => Manifest;

const keyOf = ({ kind, name }: Identity): string => `${kind} ${name}`;
const shown = ({ kind, namespace, name }: Identity): string => `${kind} ${namespace && `${namespace}/`}${name}`;

/**
 * The stored objects of `--old`. A manifest updates the one with its group, kind, name and namespace. kubectl fills in a
 * missing namespace from its context, so that fits any, as long as only one fits.
 */
export class OldObjects {
  /** The CRDs among them, under which the others were written. */
  readonly crds: Json[] = [];
  /** By kind and name, then by namespace. */
  readonly #byName = new Map<string, Map<string, Manifest>>();
  /** The namespace that the manifests which update an object have named. */
  readonly #pairedIn = new Map<Manifest, string>();
  readonly #clusterScoped: ReadonlySet<string>;
  readonly #silencer: Silencer;
  readonly #emptyFiles: Diagnostic[];

  constructor(sources: readonly SourceFile[], crds: readonly Crd[], silencer: Silencer, prepare?: Prepare) {
    this.#clusterScoped = new Set(crds.filter(({ spec }) => spec.scope === "Cluster").map(fullKindOf));
    this.#silencer = silencer;
    // After a failed export, every update would be judged as a create.
    const about = crds.map((crd) => topicOf(crd));
    const hint = "Check the command that wrote it. If no object may be stored yet, `ignore` this code.";
    this.#emptyFiles = emptyFileWarnings(sources).map((one) => {
      const isBlank = sources.some(({ file, text }) => file === one.file && text.trim() === "");
      return isBlank ? { ...one, severity: "error", hint, about } : one;
    });
    for (const { documents } of sources)
      for (const manifest of manifestsOf(documents)) this.#add(prepare?.(manifest) ?? manifest);
  }

  pair({ value, locate }: Located<unknown>): Pairing {
    if (this.#byName.size === 0) return {};
    const identity = this.#identify(value);
    const { namespace } = identity;
    const namesakes = this.#byName.get(keyOf(identity));
    if (!namesakes) return {};
    const fitting = namespace ? [namesakes.get(namespace) ?? namesakes.get("") ?? []].flat() : [...namesakes.values()];
    const old = namesakes.get(namespace) ?? (fitting.length === 1 ? fitting[0] : namesakes.get("default"));
    const earlier = old && this.#pairedIn.get(old);
    let cause: string | undefined;
    if (fitting.length > 1 && !namesakes.has(""))
      cause = `it has no namespace, and --old has that name in ${[...namesakes.keys()].join(" and ")}`;
    else if (namespace && earlier && earlier !== namespace)
      cause = `its namesake in --old has no namespace, and fits the manifest in ${earlier} too`;

    const code = "ambiguous-old";
    if (cause && !this.#silencer.silences(subjectOf(value), { code, path: ["metadata", "namespace"] })) {
      for (const one of fitting) this.#pairedIn.set(one, this.#pairedIn.get(one) ?? "");
      const hint = "Set metadata.namespace, or give --old the objects of one namespace.";
      const message = `which object this updates is not known: ${cause}`;
      return { doubt: error(code, message, { ...locate(["metadata"]), field: "metadata.namespace", hint }) };
    }
    if (!old || fitting.length === 0) return {};
    this.#pairedIn.set(old, earlier || namespace);
    return { old: old.value };
  }

  /** For the end of a run: the empty files, and the objects that no manifest has updated. */
  diagnostics(): Diagnostic[] {
    const unpaired = [...this.#byName.values()]
      .flatMap((namesakes) => [...namesakes.values()])
      .filter((old) => !this.#pairedIn.has(old))
      .map(({ value, locate }) =>
        warning("unpaired-old", `no manifest updates ${shown(this.#identify(value))}`, {
          ...locate(),
          hint: "An old object is paired by its kind, namespace and name.",
          about: [{ ...subjectOf(value), path: [] }],
        }),
      );
    return this.#silencer.heard([...this.#emptyFiles, ...unpaired], []);
  }

  #add(manifest: Manifest): void {
    const fault = manifestError(manifest);
    if (fault) throw new InputError(fault);
    const identity = this.#identify(manifest.value);
    const namesakes = this.#byName.get(keyOf(identity)) ?? new Map<string, Manifest>();
    const first = namesakes.get(identity.namespace)?.locate();
    if (first) {
      const message = `--old has ${shown(identity)} twice: here and at ${first.file}:${first.line}`;
      throw new InputError(error("duplicate-old", message, manifest.locate()));
    }
    if (isCrdOrXrd(manifest.value)) this.crds.push(...crdValuesOf(manifest.value));
    this.#byName.set(keyOf(identity), namesakes.set(identity.namespace, manifest));
  }

  #identify(object: unknown): Identity {
    const subject = subjectOf(object);
    const kind = `${subject.kind}.${subject.group}`;
    const [namespace = "", name = ""] = ["namespace", "name"].map((key) => stringAt(object, ["metadata", key]));
    return { kind, name, namespace: this.#clusterScoped.has(kind) ? "" : namespace };
  }
}

export async function loadOldObjects(
  host: Host,
  patterns: readonly string[],
  crds: readonly Crd[],
  silencer: Silencer,
  prepare?: Prepare,
): Promise<OldObjects> {
  return new OldObjects(await readArguments(host, patterns), crds, silencer, prepare);
}
