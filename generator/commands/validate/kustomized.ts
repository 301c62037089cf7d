import type { Diagnostic } from "../../common/diagnostic.ts";
import { isObject, stringAt, withValueAt } from "../../common/json.ts";
import { dns1123LabelErrors } from "../../kube/formats/names.ts";
import type { Host } from "../../workspace/host.ts";
import { KustomizeBuilds } from "../../workspace/kustomize-builds.ts";
import type { Input } from "../../workspace/manifest-files.ts";
import { displayName } from "../../workspace/paths.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import type { Judged } from "./finding.ts";

/** Spares a manifest the errors that kustomize mends in every build. Only such an error, or a policy, makes it read those. */
export class Kustomized {
  readonly #host: Host;
  readonly #inputs: readonly Input[];
  #known: KustomizeBuilds | undefined;
  #paths: ReadonlyMap<string, string> | undefined;

  constructor(host: Host, inputs: readonly Input[]) {
    this.#host = host;
    this.#inputs = inputs;
  }

  /** With the kustomization's namespace in place of a dummy, such as `_`. */
  withNamespace(manifest: Manifest, { path }: Input): Manifest {
    const { value } = manifest;
    const isNamespace = isObject(value) && value.kind === "Namespace" && value.apiVersion === "v1";
    const at = ["metadata", isNamespace ? "name" : "namespace"];
    const written = stringAt(value, at);
    if (!written || !isBadNamespace(written)) return manifest;
    const namespaces = this.#builds.namespacesOf(path, written);
    return { ...manifest, value: withValueAt(value, at, namespaces.find(isBadNamespace) ?? namespaces[0] ?? written) };
  }

  /** The namespaces that the builds put a manifest in. An empty one is none. */
  namespacesOf({ value, document }: Manifest): string[] {
    this.#paths ??= new Map(this.#inputs.map(({ file, path }) => [file, path]));
    const written = stringAt(value, ["metadata", "namespace"]) ?? "";
    const built = this.#builds.namespacesOf(this.#paths.get(document.file) ?? "", written);
    // A placeholder there says no more than the manifest does.
    return built.length > 0 ? [...new Set(built.map((one) => (isBadNamespace(one) ? written : one)))] : [written];
  }

  /** A resource that lacks a required field is judged as each build patches it. An overlay's base may be one too. */
  withPatches(manifest: Manifest, { path }: Input, judge: (manifest: Manifest) => Judged): Judged {
    const written = judge(manifest);
    if (!written.crd || !written.diagnostics.some(isMissingField)) return written;
    const forms = this.#builds.patchedForms(path, manifest.value);
    if (forms.every(({ folder }) => folder === undefined)) return written;
    const said = new Map<string, Diagnostic>();
    for (const { value, folder, isFinal } of forms) {
      const note = folder ? ` (as patched in ${displayName(this.#host, folder) || "."})` : "";
      const { diagnostics } = folder ? judge({ ...manifest, value }) : written;
      if (!isFinal && diagnostics.some(isMissingField)) continue;
      for (const one of diagnostics) {
        const key = `${one.field} ${one.message}`;
        if (!said.has(key)) said.set(key, { ...one, message: one.message + note });
      }
    }
    return { ...written, diagnostics: [...said.values()] };
  }

  get #builds(): KustomizeBuilds {
    this.#known ??= new KustomizeBuilds(this.#host, this.#inputs);
    return this.#known;
  }
}

function isBadNamespace(name: string): boolean {
  return dns1123LabelErrors(name).length > 0;
}

function isMissingField({ code, message }: Diagnostic): boolean {
  return code === "invalid" && message.startsWith("Required value");
}
