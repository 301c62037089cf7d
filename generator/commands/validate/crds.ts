import { type Diagnostic, hasErrors, InputError, warning } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { jsonEquals } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Crd } from "../../crd/types.ts";
import { positionOf } from "../../report/parts.ts";
import { crdsOf, loadCrds } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import type { Input } from "../../workspace/manifest-files.ts";
import type { Project } from "../../workspace/project.ts";
import { textOf } from "../../workspace/read.ts";
import { parseSource, type SourceFile } from "../../yaml/source.ts";

/** `kubectlError` is for a CRD that nothing else reads as a file. */
type LoadedCrd = Located<Crd> & { kubectlError?: Diagnostic | undefined };

interface LoadedCrds {
  crds: LoadedCrd[];
  diagnostics: Diagnostic[];
}

export async function namedCrds(host: Host, patterns: readonly string[]): Promise<LoadedCrds> {
  const crds = await loadCrds(host, patterns);
  return { crds: crds.map((crd) => ({ ...crd, kubectlError: crd.document.kubectlError })), diagnostics: [] };
}

async function generatedCrds(project: Project | undefined): Promise<Located<Crd>[]> {
  if (!project?.config.crds.length) return [];
  const { buildCrds } = await import("../../workspace/build.ts");
  const { crds, diagnostics } = await buildCrds(project);
  if (hasErrors(diagnostics)) throw new InputError(...diagnostics);
  return crds;
}

/** Parses only the files that mention a CRD, and leaves their documents with them for the judging. */
function sourcesWithCrds(host: Host, inputs: readonly Input[]): SourceFile[] {
  // The judging reports a file that cannot be read.
  const errors = new InputErrors();
  return inputs.flatMap((input) => {
    const text = input.skipReason ? undefined : errors.attempt(() => textOf(host, input));
    if (!text?.includes("CustomResourceDefinition")) return [];
    const source = errors.attempt(() => parseSource(input.file, text));
    input.documents = source?.documents;
    return source ?? [];
  });
}

/** Without `--crds`: the config's CRDs as generated, and for other kinds the first CRD among the inputs. */
export async function impliedCrds(
  host: Host,
  project: Project | undefined,
  inputs: readonly Input[],
): Promise<LoadedCrds> {
  const keyOf = ({ value: { spec } }: Located<Crd>): string => `${spec.names.kind}.${spec.group}`;
  const generated = new Map((await generatedCrds(project)).map((crd) => [keyOf(crd), crd]));
  const unusable = new InputErrors();
  const candidates = sourcesWithCrds(host, inputs)
    .flatMap((source) => source.documents.map((document) => ({ ...source, documents: [document] })))
    .flatMap((source) => unusable.attempt(() => crdsOf([source])) ?? [])
    .filter((crd) => !generated.has(keyOf(crd)));
  const diagnostics = unusable.diagnostics.map(({ message, ...details }) => ({
    ...details,
    ...warning("unused-crd", `${message}; it judges no manifest`),
  }));
  const found = new Map<string, Located<Crd>>();
  for (const crd of candidates) {
    const first = found.get(keyOf(crd)) ?? crd;
    found.set(keyOf(crd), first);
    if (jsonEquals(first.value.spec, crd.value.spec)) continue;
    const message = `${keyOf(crd)} is judged by the CRD at ${positionOf(first.locate())}, which differs from this one`;
    diagnostics.push(warning("unused-crd", message, { ...crd.locate(), hint: "Choose with --exclude or --crds." }));
  }
  return { crds: [...generated.values(), ...found.values()], diagnostics };
}
