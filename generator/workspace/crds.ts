import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { isCrdOrXrd, isXrd, outlineGap } from "../crd/outline.ts";
import { formatJsonPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { type InstalledCrd, installedCrds } from "../crossplane/derive.ts";
import { XRD_V1, XRD_V2 } from "../crossplane/read.ts";
import { type Manifest, manifestsOf } from "../yaml/manifests.ts";
import type { SourceFile } from "../yaml/source.ts";
import type { Host } from "./host.ts";
import { readArguments } from "./read.ts";

const CRD_API_VERSION = "apiextensions.k8s.io/v1";

/** A CRD or an XRD that has a group, a kind and a list of versions. All else in it is still unchecked. */
export type CrdManifest = Omit<Manifest, "value"> & Located<Crd>;

/** `Widget.example.com` */
export function fullKindOf({ spec }: Crd): string {
  return `${spec.names.kind}.${spec.group}`;
}

export function crdManifestsOf(sources: readonly SourceFile[]): Manifest[] {
  return sources.flatMap((source) => manifestsOf(source.documents)).filter(({ value }) => isCrdOrXrd(value));
}

export function apiVersionError({ value, locate }: Located<unknown>): Diagnostic | undefined {
  const apiVersion = stringAt(value, ["apiVersion"]) ?? "no apiVersion";
  if (isXrd(value)) {
    const message = `this XRD has ${apiVersion}, and not ${XRD_V1} or ${XRD_V2}`;
    return [XRD_V1, XRD_V2].includes(apiVersion)
      ? undefined
      : error("crd-api-version", message, locate(["apiVersion"]));
  }
  if (apiVersion === CRD_API_VERSION) return undefined;
  const reason = apiVersion.endsWith("/v1beta1") ? ", which Kubernetes stopped serving in 1.22" : "";
  return error("crd-api-version", `this CRD has ${apiVersion}${reason}`, {
    ...locate(["apiVersion"]),
    hint: `Convert it to ${CRD_API_VERSION}.`,
  });
}

export function outlineError({ value, locate }: Located<unknown>): Diagnostic | undefined {
  const gap = outlineGap(value);
  if (!gap) return undefined;
  const field = formatJsonPath(gap.path);
  return error("malformed-crd", `${isXrd(value) ? "an XRD" : "a CRD"} needs ${gap.wanted} here`, {
    ...locate(gap.path),
    field,
  });
}

export function duplicateErrors(crds: readonly Located<Crd>[]): Diagnostic[] {
  const firstWith = new Map<string, Located<Crd>>();
  return crds.flatMap((crd) => {
    const { metadata, spec } = crd.value;
    const claims = [`are named ${metadata.name}`, `define ${spec.names.kind} in ${spec.group}`];
    const claim = claims.find((candidate) => firstWith.has(candidate));
    const first = firstWith.get(claim ?? "")?.locate(["metadata", "name"]);
    if (!first) {
      for (const own of metadata.name ? claims : claims.slice(1)) firstWith.set(own, crd);
      return [];
    }
    const where = first.file === undefined ? "" : `: this one and the one at ${first.file}:${first.line}`;
    return error("duplicate-crd", `two CRDs ${claim}${where}`, {
      ...crd.locate(["metadata", "name"]),
      hint: "Read only one of them.",
    });
  });
}

/** The CRDs and XRDs among some files' documents. Throws an `InputError` for one that cannot be worked with. */
export function crdsOf(sources: readonly SourceFile[]): CrdManifest[] {
  const manifests = crdManifestsOf(sources);
  const crds = manifests as unknown as CrdManifest[];
  const malformed = manifests.flatMap((manifest) => apiVersionError(manifest) ?? outlineError(manifest) ?? []);
  const errors = malformed.length > 0 ? malformed : duplicateErrors(crds.flatMap(installedCrds));
  if (errors.length > 0) throw new InputError(...errors);
  return crds;
}

export function noCrdsIn(patterns: readonly string[]): Diagnostic {
  return error("no-crds", `there is no CustomResourceDefinition in ${patterns.join(", ")}`);
}

/** The CRDs and XRDs in the files that command-line arguments name. Finding none is an error. */
export function definitionsIn(sources: readonly SourceFile[], patterns: readonly string[]): CrdManifest[] {
  const crds = crdsOf(sources);
  if (crds.length === 0) throw new InputError(noCrdsIn(patterns));
  return crds;
}

/** The CRDs that arguments name, with each XRD as those that it stands for, and the files that hold them. */
export async function loadCrds(
  host: Host,
  patterns: readonly string[],
): Promise<{ crds: (InstalledCrd & Pick<Manifest, "document">)[]; sources: SourceFile[] }> {
  const sources = await readArguments(host, patterns);
  const crds = definitionsIn(sources, patterns).flatMap((one) =>
    installedCrds(one).map((crd) => ({ ...crd, document: one.document })),
  );
  return { crds, sources };
}
