import { parseConfig } from "../../../generator/config/parse.ts";
import { inject } from "../../../generator/inject/index.ts";
import { printYaml } from "../../../generator/yaml/print.ts";

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });

export function crdWith(root, kind = "Widget") {
  const plural = `${kind.toLowerCase()}s`;
  const version = { name: "v1", served: true, storage: true, subresources: { status: {} } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { kind, plural },
      versions: [{ ...version, schema: { openAPIV3Schema: root } }],
    },
  };
}

export const crdWithSpec = (spec) => crdWith(object({ spec }, { required: ["spec"] }));

/** Injects a config, given as data or text, into one CRD or several, in place. `edits` is what the lock says of them. */
export function generated(crd, written, edits = undefined) {
  const text = typeof written === "string" ? written : printYaml({ kubernetes: "1.30", crds: "crds", ...written });
  const { config } = parseConfig("crdsmith.yaml", text);
  const inputs = [crd].flat().map((value) => ({ crd: { value, locate: () => ({}) }, history: { edits } }));
  const injection = inject(config, inputs);
  return {
    ...injection,
    config,
    located: injection.crds,
    crds: injection.crds.map(({ value }) => value),
    fixtures: [],
    outputs: [],
    heard: (diagnostics) => diagnostics,
  };
}

/** Nothing for a scenario whose required fields or defaults contradict its rule. */
export function generatedIfPossible({ crd, entry }, kubernetes = "1.34") {
  try {
    return generated(crd, { kubernetes, rules: [entry] });
  } catch (thrown) {
    if (/would always fail|the defaults fail the rule|no object could be created/.test(thrown.message))
      return undefined;
    throw thrown;
  }
}

function labelSpec(text) {
  const name = { type: "string", maxLength: 316 };
  const requirement = object(
    { key: name, operator: name, values: { type: "array", maxItems: 100, items: text } },
    { required: ["key"] },
  );
  return object({
    labels: { type: "object", maxProperties: 100, additionalProperties: text },
    requirements: { type: "array", maxItems: 100, items: requirement },
  });
}

export const LABEL_SPECS = {
  bounded: labelSpec({ type: "string", maxLength: 63 }),
  unbounded: labelSpec({ type: "string" }),
};

export const labelConfig = {
  targets: [{ path: "spec.labels" }, { path: "spec.requirements[].key" }],
  domains: [
    {
      name: "acme.io",
      enforceValues: true,
      labels: [{ name: "tier", values: ["gold", "tin"] }, { name: "cpu", type: "integer" }, "free"],
    },
  ],
};

export const labelCases = [
  ...Object.entries({ gold: true, tin: true, Gold: false, "": false }).map((one) => ["acme.io/tier", ...one]),
  ...Object.entries({ 0: true, "007": true, "-1": false, "+1": false, "1x": false, x: false, "": false }).map((one) => [
    "acme.io/cpu",
    ...one,
  ]),
  ["acme.io/free", "x", true],
  ["other.io/cpu", "x", true],
].flatMap(([key, value, want]) => [
  { spec: { labels: { [key]: value } }, want },
  { spec: { requirements: [{ key, operator: "In", values: [value] }] }, want },
  {
    spec: {
      requirements: [
        { key, operator: "NotIn", values: [value] },
        { key, operator: "In" },
        { key, values: [value] },
      ],
    },
    want: true,
  },
]);
