import { BINDING_TYPE, POLICY_TYPE, type PolicySpec } from "../cluster/policies/spec.ts";
import type { Diagnostic } from "../common/diagnostic.ts";
import { GENERATED_HEADER } from "../common/header.ts";
import type { JsonObject, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { OutputFile } from "../common/output.ts";
import { aboutNode } from "../config/ignore.ts";
import { configError } from "../config/reader.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { CrdModel, type VersionModel } from "../crd/model.ts";
import { ruleOn } from "../crd/rules.ts";
import { describeSite, type NodeSite, nodeSiteAt, type RuleSite, ruleSite } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import { printYaml } from "../yaml/print.ts";
import { PolicyWriter } from "./policy.ts";
import { ScaleGetsAround } from "./scale.ts";
import { NoTranslation } from "./syntax.ts";

const IN_THE_CRD = "Say it another way, or give this entry `enforcedBy: crd`.";

/** A ValidatingAdmissionPolicy and its binding. */
interface WrittenPolicy {
  /** None if there is no rule, or if one has no translation. */
  documents: Located<JsonObject>[];
  diagnostics: Diagnostic[];
}

function noTranslation(config: Config, one: InjectedRule, thrown: NoTranslation): Diagnostic {
  const message = `${describeSite(one)}: a policy cannot refuse just what this rule would, since ${thrown.message}`;
  return {
    ...configError(config, "no-translation", one.origin.entry.at, message, thrown.hint ?? IN_THE_CRD),
    about: thrown instanceof ScaleGetsAround ? aboutNode(one) : undefined,
  };
}

/** A place in a validation leads to its entry in the config. */
function documentsOf(
  config: Config,
  spec: PolicySpec,
  entries: readonly (JsonPath | undefined)[],
): Located<JsonObject>[] {
  const { name, actions } = config.admissionPolicy;
  const locate: Located["locate"] = ([, list, index] = []) =>
    config.locate(entries[list === "validations" ? Number(index) : 0]);
  return [
    { ...POLICY_TYPE, metadata: { name }, spec: spec as unknown as JsonObject },
    { ...BINDING_TYPE, metadata: { name }, spec: { policyName: name, validationActions: [...actions] } },
  ].map((value) => ({ value, locate }));
}

/** The policy for some rules that compile, in CRDs that no longer change. */
export function writePolicy(config: Config, rules: readonly InjectedRule[]): WrittenPolicy {
  const models = new Map<Crd, CrdModel>();
  const writer = new PolicyWriter(config.kubernetes);
  const said = new Set<string>();
  const diagnostics = rules.flatMap((one) => {
    const model = models.get(one.crd) ?? new CrdModel(one.crd);
    models.set(one.crd, model);
    const version = model.versions[one.version.index] as VersionModel;
    if (!version.isServed) return [];
    const site = nodeSiteAt(version, one.path) as NodeSite;
    const listName = one.origin.kind === "domain" ? `${one.origin.entry.name} labels` : undefined;
    try {
      writer.add(ruleSite(site, ruleOn(site.node, one.rule)) as RuleSite, listName);
      return [];
    } catch (thrown) {
      if (!(thrown instanceof NoTranslation)) throw thrown;
      // An entry makes a rule in each version, and often several.
      const key = `${one.origin.entry.at} ${model.kind} ${thrown.message}`;
      if (said.has(key)) return [];
      said.add(key);
      return noTranslation(config, one, thrown);
    }
  });
  const spec = diagnostics.every(({ about }) => about) ? writer.spec : undefined;
  const entries = writer.sites.map(({ rule }) => rules.find((one) => one.rule === rule.written)?.origin.entry.at);
  return { documents: spec ? documentsOf(config, spec, entries) : [], diagnostics };
}

/** Relative to `output.policies`. */
export function policyFile({ admissionPolicy }: Config, documents: readonly Located<JsonObject>[]): OutputFile {
  return {
    path: `${admissionPolicy.name}.validating.yaml`,
    text: `# ${GENERATED_HEADER}\n${documents.map(({ value }) => printYaml(value)).join("---\n")}`,
  };
}
