import { type Diagnostic, error, hasErrors, InputError } from "../../common/diagnostic.ts";
import { Silencer } from "../../config/ignore.ts";
import type { Config } from "../../config/types.ts";
import { dns1123LabelErrors } from "../../kube/formats/names.ts";
import { type ExplainOptions, type Explanations, explainPlacement } from "../../placement/explain/explain.ts";
import { assumedNamespaces, placeWorkloads } from "../../placement/place.ts";
import { misnamedWorkloads, type Workload, workloadsOf } from "../../placement/pods.ts";
import { type Resource, resourcesOf } from "../../placement/resources.ts";
import { joinStreams } from "../../placement/stream.ts";
import type { Host } from "../../workspace/host.ts";
import { STDIN } from "../../workspace/paths.ts";
import { findConfig, loadProject } from "../../workspace/project.ts";
import { readArguments, refuseSecondStdin } from "../../workspace/read.ts";
import { manifestsOf } from "../../yaml/manifests.ts";
import { rewriteSource } from "../../yaml/rewrite.ts";
import type { SourceFile } from "../../yaml/source.ts";

interface PlaceOptions {
  config?: string | undefined;
  /** Files, folders or globs; standard input if there are none. */
  paths: readonly string[];
  /** Of the workloads that name none. */
  namespace?: string | undefined;
}

interface Input {
  config: Pick<Config, "placement" | "domains">;
  sources: SourceFile[];
  resources: Resource[];
  workloads: Workload[];
  silencer: Silencer;
  diagnostics: Diagnostic[];
}

const NO_PROJECT = { config: { placement: {}, domains: [], ignore: [], locate: () => ({}) }, diagnostics: [] };

async function load(host: Host, options: PlaceOptions, needsConfig: boolean): Promise<Input> {
  const { namespace } = options;
  if (namespace !== undefined && dns1123LabelErrors(namespace).length > 0) {
    throw new InputError(error("namespace-name", `no namespace can have the name ${JSON.stringify(namespace)}`));
  }
  const files = options.paths.length > 0 ? options.paths : [STDIN];
  refuseSecondStdin([options.config, ...files]);
  const file = options.config ?? findConfig(host);
  const project = file === undefined && !needsConfig ? NO_PROJECT : await loadProject(host, file);
  const sources = await readArguments(host, files);
  const { resources, diagnostics } = resourcesOf(manifestsOf(sources.flatMap((source) => source.documents)));
  const workloads = workloadsOf(resources, namespace);
  const silencer = new Silencer(project.config);
  const heard = workloads.filter(
    ({ resource }) => !silencer.silences(resource, { code: "assumed-namespace", path: [] }),
  );
  const assumed = assumedNamespaces(project.config.placement, heard);
  return {
    config: project.config,
    sources,
    resources,
    workloads,
    silencer,
    diagnostics: [...project.diagnostics, ...diagnostics, ...misnamedWorkloads(resources), ...assumed],
  };
}

/** The manifests with placement applied, as one stream; or none, if there is an error. */
export async function place(
  host: Host,
  options: PlaceOptions,
): Promise<{ manifests: string; diagnostics: Diagnostic[] }> {
  const { config, sources, workloads, diagnostics } = await load(host, options, true);
  if (hasErrors(diagnostics)) return { manifests: "", diagnostics };
  const values = placeWorkloads(config.placement, workloads);
  return { manifests: joinStreams(sources.map((source) => rewriteSource(source, values))), diagnostics };
}

/** Without a config, it judges the workloads as they are written. */
export async function explain(host: Host, options: PlaceOptions & ExplainOptions): Promise<Explanations> {
  const { config, resources, silencer, diagnostics } = await load(host, options, false);
  const explained = explainPlacement(config, resources, options);
  return { ...explained, diagnostics: [...diagnostics, ...silencer.heard(explained.diagnostics, [])] };
}
