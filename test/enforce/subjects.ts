import { readFileSync } from "node:fs";
import fc from "fast-check";
import { compileExpression } from "../../generator/admission/rules/compile.ts";
import { Silencer } from "../../generator/config/ignore.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { nodeSites, ruleSites, selfOf } from "../../generator/crd/sites.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { PolicyWriter } from "../../generator/enforce/policy.ts";
import { NoTranslation } from "../../generator/enforce/syntax.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { Enforcement } from "../../generator/workspace/enforcement.ts";
import { scenarios } from "../inject/named/scenarios.ts";
import { generated, generatedIfPossible } from "../inject/named/support.ts";
import { RULES, readData } from "../support/widgets.ts";
import { schemasOf } from "./trial.ts";

// What `runTrial` is given.

function withRulesOf(crd, sites) {
  const copy = structuredClone(crd);
  const [from, to] = [crd, copy].map((one) => schemasOf(one).flatMap(schemaNodes));
  const kept = new Set(sites.map(({ rule }) => rule.written));
  for (const [index, { schema }] of from.entries()) {
    if (schema[RULES]) to[index].schema[RULES] = schema[RULES].filter((rule) => kept.has(rule));
  }
  return copy;
}

/** A CRD's own rules as a policy. Those that are too new for the version, or are `failures`, are on neither side. */
export function ownRules(crd, version) {
  const kubernetes = Kubernetes.named(version);
  const writer = new PolicyWriter(kubernetes);
  const all = new CrdModel(crd).served.flatMap(nodeSites).flatMap(ruleSites);
  const sites = all.filter((site) => !compileExpression(site.rule.written, "rule", selfOf(site), kubernetes).error);
  const failures = sites.flatMap((site) => {
    try {
      new PolicyWriter(kubernetes).add(site);
      writer.add(site);
      return [];
    } catch (thrown) {
      if (!(thrown instanceof NoTranslation)) throw thrown;
      return { site, rule: site.rule.written.rule, reason: thrown.message };
    }
  });
  return {
    plain: withRulesOf(crd, []),
    patched: withRulesOf(
      crd,
      sites.filter((site) => !failures.some((one) => one.site === site)),
    ),
    spec: writer.spec,
    rules: sites.length,
    failures: failures.map(({ rule, reason }) => ({ rule, reason })),
  };
}

export const withOwnRules = (crd, version, more = {}) => ({ crd, enforce: (one) => ownRules(one, version), ...more });

/** A config under each enforcer. There is no `spec` if a rule has no translation. */
function byConfig(crd, written) {
  const { config, located } = generated(crd, { ...written, enforcedBy: "policy" });
  const { documents, diagnostics, rules } = new Enforcement(config, located, new Silencer(config));
  const failures = diagnostics.filter(({ severity }) => severity === "error");
  return {
    plain: crd,
    patched: generated(crd, written).crds[0],
    spec: documents[0]?.value.spec,
    rules: rules.length,
    failures,
  };
}

/** A named rule at random places in random schemas. */
export function withNamedRule(rule, kubernetes, seed, numRuns) {
  const usable = scenarios(rule).filter((scenario) => generatedIfPossible(scenario, kubernetes)?.injected.length > 0);
  return fc.sample(usable, { seed, numRuns }).map(({ crd, entry, objects }) => ({
    crd,
    objects,
    enforce: (one) => byConfig(one, { kubernetes, rules: [entry] }),
  }));
}

const LABELS = ["instance-family", "instance-cpu", "capacity-reservation-type", "instance-famly"];
const KEYS = [
  ...LABELS.map((name) => `karpenter.k8s.aws/${name}`),
  ...["x.karpenter.k8s.aws/instance-cpu", "example.com/secret", "example.com/team"],
];

/** The label rules of this repository's config, with a denied label, on one of Karpenter's CRDs. `enforceValues` needs bounds. */
export function withLabelRules(crd, kubernetes, objects = [], enforceValues = true) {
  const [domain] = readData(readFileSync("crdsmith.yaml", "utf8")).domains;
  const written = { kubernetes, domains: [{ ...domain, enforceValues }], deniedLabels: ["example.com/secret"] };
  const labelled = objects.map((object, index) => {
    const { spec } = structuredClone(object);
    const [key, other] = [index, index >> 2].map((at) => KEYS[at % KEYS.length]);
    if (index % 2) (spec.template?.spec ?? spec).requirements?.push({ key, operator: "Exists" });
    if (spec.template && index % 3 === 0) spec.template.metadata = { labels: { [other]: "8" } };
    return { ...object, spec };
  });
  return {
    crd,
    objects: labelled,
    words: [...KEYS, "default", "8", "eight"],
    enforce: (one) => byConfig(one, written),
  };
}
