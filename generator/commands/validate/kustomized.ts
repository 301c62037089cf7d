import { type Diagnostic, hasErrors, warning } from "../../common/diagnostic.ts";
import { stringAt, withValueAt } from "../../common/json.ts";
import { dns1123LabelErrors } from "../../kube/formats/names.ts";
import type { Host } from "../../workspace/host.ts";
import { KustomizeBuilds } from "../../workspace/kustomize-builds.ts";
import type { Input } from "../../workspace/manifest-files.ts";
import { displayName } from "../../workspace/paths.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import type { Judged } from "./finding.ts";

const HINT = "The server runs the CEL rules only on a complete object. Pipe `kustomize build` in to judge that.";

/** Spares a manifest the errors that kustomize mends in every build. Only such an error makes it read those. */
export class Kustomized {
  readonly #host: Host;
  readonly #inputs: readonly Input[];
  #known: KustomizeBuilds | undefined;

  constructor(host: Host, inputs: readonly Input[]) {
    this.#host = host;
    this.#inputs = inputs;
  }

  /** With the kustomization's namespace in place of a dummy, such as `_`. */
  withNamespace(manifest: Manifest, { path }: Input): Manifest {
    const { value } = manifest;
    const isNamespace = stringAt(value, ["kind"]) === "Namespace" && stringAt(value, ["apiVersion"]) === "v1";
    const at = ["metadata", isNamespace ? "name" : "namespace"];
    const written = stringAt(value, at);
    const namespace = written && dns1123LabelErrors(written).length > 0 && this.#builds.namespaceOf(path);
    return namespace ? { ...manifest, value: withValueAt(value, at, namespace) } : manifest;
  }

  /** An object whose only faults are required fields that patches supply has no verdict. */
  withPatches(judged: Judged, { value }: Manifest, { path }: Input): Judged {
    if (!judged.diagnostics.some(isMissingField)) return judged;
    const diagnostics = judged.diagnostics.map((one) => {
      const folder = isMissingField(one) && this.#builds.patcherOf(path, value, one.about?.[0]?.path ?? []);
      if (!folder) return one;
      const { severity: _, code: _code, message: _message, ...place } = one;
      const message = `this required field comes from a patch in ${displayName(this.#host, folder) || "."}, so the object is not judged`;
      return warning("completed-by-patch", message, { ...place, hint: HINT });
    });
    return hasErrors(diagnostics) ? { ...judged, diagnostics } : { outcome: "skipped", diagnostics, reason: "patched" };
  }

  get #builds(): KustomizeBuilds {
    this.#known ??= new KustomizeBuilds(this.#host, this.#inputs);
    return this.#known;
  }
}

function isMissingField({ code, message, about }: Diagnostic): boolean {
  return code === "invalid" && message.startsWith("Required value") && Boolean(about?.[0]?.path?.length);
}
