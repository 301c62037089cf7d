import { InputError } from "../../generator/common/diagnostic.ts";
import { parseConfig } from "../../generator/config/parse.ts";
import { emitPolicies } from "../../generator/placement/emit.ts";
import { placeWorkloads } from "../../generator/placement/place.ts";
import { workloadsOf } from "../../generator/placement/pods.ts";
import { resourcesOf } from "../../generator/placement/resources.ts";
import { manifestsOf } from "../../generator/yaml/manifests.ts";
import { parseSource } from "../../generator/yaml/source.ts";

export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

export const configOf = (written) => parseConfig("crdsmith.yaml", JSON.stringify(written)).config;
export const valuesOf = (text) => manifestsOf(parseSource("in.yaml", text).documents).map(({ value }) => value);
export const sourceOf = (objects) =>
  parseSource("in.yaml", objects.map((each) => JSON.stringify(each)).join("\n---\n"));
export const resourcesIn = (objects) => resourcesOf(manifestsOf(sourceOf(objects).documents)).resources;

export const expr = (key, operator, ...values) => (values.length > 0 ? { key, operator, values } : { key, operator });
export const term = (...matchExpressions) => ({ matchExpressions });
export const requiring = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } },
});
export const termsOf = (placed) => placed.spec.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [];

export function pod(spec = {}, metadata = {}) {
  const containers = [{ name: "main", image: "pause" }];
  return { apiVersion: "v1", kind: "Pod", metadata: { name: "app", ...metadata }, spec: { containers, ...spec } };
}

export function node(name, labels = {}, spec = {}, annotations = {}) {
  return { apiVersion: "v1", kind: "Node", metadata: { name, labels, annotations }, spec };
}

export function nodePool(name, spec = {}, labels = {}) {
  const template = { metadata: { labels }, spec };
  return { apiVersion: "karpenter.sh/v1", kind: "NodePool", metadata: { name }, spec: { template } };
}

/** One manifest after `place`. */
export function placed(placement, object) {
  const values = placeWorkloads(placement, workloadsOf(resourcesIn([object])));
  return [...values.values()][0] ?? object;
}

/** The documents of each generated file of one engine, read back from their text. */
export function policiesFor(engine, placement, kubernetes = "1.34") {
  const { files } = emitPolicies(configOf({ placement: { ...placement, engines: [engine] }, kubernetes }));
  return files.flatMap(({ text }) => valuesOf(text));
}

export function faultsOf(work) {
  try {
    work();
  } catch (thrown) {
    if (thrown instanceof InputError) return thrown.diagnostics;
    throw thrown;
  }
  return [];
}

/** The scheduler's reading of required terms, written apart from the product's. */
export function admits(terms, name, labels) {
  const passes = ({ operator, values }, value) => {
    const number = /^\d+$/.test(value ?? "") ? Number(value) : Number.NaN;
    return {
      In: values?.includes(value),
      NotIn: !values?.includes(value),
      Exists: value !== undefined,
      DoesNotExist: value === undefined,
      Gt: number > Number(values?.[0]),
      Lt: number < Number(values?.[0]),
    }[operator];
  };
  const results = (each) => [
    ...(each?.matchExpressions ?? []).map((expression) => passes(expression, labels[expression.key])),
    ...(each?.matchFields ?? []).map((field) => passes(field, name)),
  ];
  return terms.length === 0 || terms.map(results).some((all) => all.length > 0 && all.every(Boolean));
}
