import type { Diagnostic } from "../common/diagnostic.ts";
import type { Config } from "../config/types.ts";
import { type Explanation, explainPlacement } from "../placement/explain/explain.ts";
import { placeWorkloads } from "../placement/place.ts";
import { misnamedWorkloads, workloadsOf } from "../placement/pods.ts";
import { type Resource, resourcesOf } from "../placement/resources.ts";
import { joinStreams } from "../placement/stream.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { rewriteSource } from "../yaml/rewrite.ts";
import type { SourceFile } from "../yaml/source.ts";
import { findArguments } from "./find.ts";
import type { Host } from "./host.ts";
import { STDIN } from "./paths.ts";
import { loadProject } from "./project.ts";
import { readSources, refuseSecondStdin } from "./read.ts";

interface PlaceOptions {
  config?: string | undefined;
  /** Files, folders or globs; standard input if there are none. */
  paths: readonly string[];
}

interface Input {
  config: Config;
  sources: SourceFile[];
  resources: Resource[];
  diagnostics: Diagnostic[];
}

async function load(host: Host, options: PlaceOptions): Promise<Input> {
  const files = findArguments(host, options.paths.length > 0 ? options.paths : [STDIN]);
  refuseSecondStdin([options.config, ...files]);
  const project = await loadProject(host, options.config);
  const sources = await readSources(host, files);
  const { resources, diagnostics } = resourcesOf(manifestsOf(sources.flatMap((source) => source.documents)));
  return {
    config: project.config,
    sources,
    resources,
    diagnostics: [...project.diagnostics, ...diagnostics, ...misnamedWorkloads(resources)],
  };
}

/** The manifests with placement applied, as one stream. */
export async function place(
  host: Host,
  options: PlaceOptions,
): Promise<{ manifests: string; diagnostics: Diagnostic[] }> {
  const { config, sources, resources, diagnostics } = await load(host, options);
  const values = placeWorkloads(config.placement, workloadsOf(resources));
  return { manifests: joinStreams(sources.map((source) => rewriteSource(source, values))), diagnostics };
}

export async function explain(
  host: Host,
  options: PlaceOptions,
): Promise<{ explanations: Explanation[]; diagnostics: Diagnostic[] }> {
  const input = await load(host, options);
  const { explanations, diagnostics } = explainPlacement(input.config, input.resources);
  return { explanations, diagnostics: [...input.diagnostics, ...diagnostics] };
}
