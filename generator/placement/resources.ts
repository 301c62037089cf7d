import * as z from "zod/mini";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { stringAt, valueAt } from "../common/json.ts";
import type { Manifest } from "../yaml/manifests.ts";

/** A manifest that says what it is. */
export interface Resource extends Manifest {
  /** Empty for the core group. */
  group: string;
  kind: string;
  name: string | undefined;
}

/** The code for a field that the API server would refuse too. */
export const MALFORMED = "malformed-manifest";

export const textMapShape = z.nullish(z.record(z.string(), z.nullable(z.string())));

/** A map of labels. The server reads a null value as empty text. */
export function labelMap(labels: z.infer<typeof textMapShape>): Map<string, string> {
  return new Map(Object.entries(labels ?? {}).map(([key, value]) => [key, value ?? ""]));
}

function identify(manifest: Manifest): Resource | undefined {
  // The items of a typed list, such as a NodeList, leave their type to the list.
  const list = manifest.path.length > 0 ? valueAt(manifest.document.value, manifest.path.slice(0, -2)) : undefined;
  const kind = stringAt(manifest.value, ["kind"]) ?? stringAt(list, ["kind"])?.replace(/List$/, "");
  const apiVersion = stringAt(manifest.value, ["apiVersion"]) ?? stringAt(list, ["apiVersion"]);
  if (!kind || !apiVersion) return undefined;
  const group = apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
  return { ...manifest, group, kind, name: stringAt(manifest.value, ["metadata", "name"]) };
}

/** The resources among some manifests, and a warning for each of the rest. */
export function resourcesOf(manifests: readonly Manifest[]): { resources: Resource[]; diagnostics: Diagnostic[] } {
  const resources: Resource[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const manifest of manifests) {
    const resource = identify(manifest);
    if (resource) resources.push(resource);
    else
      diagnostics.push(
        warning("not-a-manifest", "this has no apiVersion or no kind, so it is passed over", manifest.locate()),
      );
  }
  return { resources, diagnostics };
}

export function isNode({ group, kind }: Resource): boolean {
  return group === "" && kind === "Node";
}

export function isNodePool({ group, kind }: Resource): boolean {
  return group === "karpenter.sh" && kind === "NodePool";
}

/** `Deployment shop/web` */
export function formatResource({ kind, name, value }: Resource): string {
  const namespace = stringAt(value, ["metadata", "namespace"]);
  const shown = name ?? stringAt(value, ["metadata", "generateName"]) ?? "(unnamed)";
  return `${kind} ${namespace ? `${namespace}/` : ""}${shown}`;
}
