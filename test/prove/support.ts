import { join } from "node:path";
import { InputError } from "../../generator/common/diagnostic.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { buildCrds } from "../../generator/workspace/build.ts";
import { loadProject } from "../../generator/workspace/project.ts";
import { proveBuild } from "../../generator/workspace/prove.ts";
import { tempProject } from "../support/cli.ts";

export function crdOf(kind, spec, { group = "example.com", scope = "Cluster", versions = [{}] } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const status = { type: "object", properties: { ready: { type: "integer", minimum: 0 } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((version, index) => ({
        name: `v${index + 1}`,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", ...spec }, status } } },
        ...version,
      })),
    },
  };
}

export const widgetSpec = {
  properties: {
    size: { type: "integer", "x-kubernetes-validations": [{ rule: "self <= 10", message: "too big" }] },
    color: { type: "string", "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "color is fixed" }] },
    shape: { type: "string", enum: ["round"] },
  },
};

export function widget(spec, more = {}) {
  return { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec, ...more };
}

/** A spec with both kinds of target: `requirements[].key` and `labels`. */
export function labelledSpec(key = {}, more = {}) {
  const item = { type: "object", required: ["key"], properties: { key: { type: "string", maxLength: 316, ...key } } };
  return {
    properties: {
      requirements: { type: "array", maxItems: 10, items: item },
      labels: { type: "object", maxProperties: 10, additionalProperties: { type: "string", maxLength: 63 } },
    },
    ...more,
  };
}

export function targetsOf(...kinds) {
  return kinds.flatMap((kind) => ["spec.requirements[].key", "spec.labels"].map((path) => ({ kind, path })));
}

/** Writes a project and gives the path of its config. Data is written as JSON, and a list as several documents. */
export function projectOf({ crds = [crdOf("Widget", widgetSpec)], config = {}, files = {} }) {
  const text = (data) =>
    typeof data === "string"
      ? data
      : [data]
          .flat()
          .map((one) => JSON.stringify(one, null, 2))
          .join("\n---\n");
  const hasFixtures = Object.keys(files).some((name) => name.startsWith("fixtures/"));
  const all = {
    "crdsmith.yaml": { crds: "crds.yaml", ...(hasFixtures && { fixtures: "fixtures" }), ...config },
    "crds.yaml": crds,
    ...files,
  };
  const folder = tempProject(Object.fromEntries(Object.entries(all).map(([name, data]) => [name, text(data)])));
  return join(folder, "crdsmith.yaml");
}

export async function proveProject(options) {
  const project = await loadProject(nodeHost, projectOf(options));
  const build = await buildCrds(project);
  if (build.diagnostics.length > 0) throw new InputError(...build.diagnostics);
  return proveBuild(project, build);
}

/** The diagnostics of the `InputError` that some work ends in. */
export function inputFaults(work) {
  return work.then(
    () => [],
    (problem) => (problem instanceof InputError ? problem.diagnostics : Promise.reject(problem)),
  );
}

export const withCode = (diagnostics, wanted) => diagnostics.filter(({ code }) => code === wanted);
