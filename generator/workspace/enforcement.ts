import { coded } from "../admission/crd/crd-causes.ts";
import type { DecodedSchema } from "../admission/crd/decoded.ts";
import { checkRuleFields, compileRule } from "../admission/crd/schema/rules.ts";
import { creationTerms } from "../admission/crd/terms.ts";
import { FieldPointer } from "../admission/field-pointer.ts";
import { type Diagnostic, error, hasErrors } from "../common/diagnostic.ts";
import { type JsonObject, jsonEquals } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { type Silencer, topicOf } from "../config/ignore.ts";
import { configError } from "../config/reader.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config, CrdOutput } from "../config/types.ts";
import { CrdModel, type VersionModel } from "../crd/model.ts";
import { formatJsonPath, formatPath, schemaAt } from "../crd/path.ts";
import { describeSite, type NodeSite, nodeSiteAt, selfOf, siteAt } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import type { InstalledCrd } from "../crossplane/derive.ts";
import { writePolicy } from "../enforce/index.ts";
import { injectForPolicy, withPolicyRules } from "../inject/for-policy.ts";
import { createAdviser } from "../lint/advice.ts";
import { ownRuleWarnings } from "./lint-warnings.ts";
import type { OutputCrd } from "./output-crds.ts";

const RULES = "x-kubernetes-validations";

type Installed = Pick<OutputCrd, "crd" | "generated" | "changesSchema">;

/** The outermost list above a node whose items cannot be paired with stored ones. */
function unpairedFrom({ version, path }: NodeSite): FieldPointer | undefined {
  const isUnkeyed = (depth: number): boolean =>
    schemaAt(version.schema, path.slice(0, depth))?.["x-kubernetes-list-type"] !== "map";
  const depth = path.findIndex((step, index) => step.kind === "items" && isUnkeyed(index));
  return depth < 0 ? undefined : FieldPointer.at(formatPath(path.slice(0, depth)), []);
}

/** What the server would say against some rules if they stood in the CRD, but for their cost. */
function ruleErrors(config: Config, crd: Located<Crd>, rules: readonly InjectedRule[]): Diagnostic[] {
  const { kubernetes } = config;
  const { versions } = new CrdModel(crd.value);
  const advise = createAdviser(crd.value, kubernetes);
  return rules.flatMap(({ version, path, rule, origin }) => {
    const site = nodeSiteAt(versions[version.index] as VersionModel, path) as NodeSite;
    const self = selfOf(site);
    if (!self) {
      const message = `${describeSite(site)}: a rule cannot see a field that has no type`;
      return configError(config, "rule-compile", origin.entry.at, message);
    }
    const at = [...site.at, RULES, site.schema[RULES]?.indexOf(rule) ?? 0];
    const pointer = FieldPointer.at(formatJsonPath(origin.entry.at), at);
    const misfits = coded("invalid-rule", checkRuleFields(rule, site.schema as DecodedSchema, pointer, kubernetes));
    const location = { node: site.node, above: undefined };
    const context = { self, location, unpairedFrom: unpairedFrom(site), terms: creationTerms(kubernetes) };
    return (misfits.length > 0 ? misfits : compileRule(rule, pointer, context).causes).map((cause) =>
      error(cause.code, cause.message, {
        ...crd.locate(cause.path),
        field: cause.field,
        ...advise({ ...cause, rule }),
      }),
    );
  });
}

/** An injected rule in a copy of its CRD. */
function inCopy(one: InjectedRule, copy: Crd): InjectedRule {
  const site = siteAt(new CrdModel(copy).versions[one.version.index] as VersionModel, one.path);
  const rule = site?.schema[RULES]?.[one.schema[RULES]?.indexOf(one.rule) ?? -1];
  return site && rule ? { ...one, ...site, rule } : one;
}

/** A project's policy, and its CRDs as they would be if the policy's rules stood in them. */
export class Enforcement {
  /** The policy and its binding. None after an error. */
  readonly documents: Located<JsonObject>[] = [];
  readonly diagnostics: Diagnostic[];
  /** In the CRDs that `seen` gives. */
  readonly rules: InjectedRule[];
  readonly #config: Config;
  readonly #seen = new Map<Crd, InstalledCrd>();

  /** Throws an `InputError` where an entry fits no CRD. */
  constructor(config: Config, crds: readonly InstalledCrd[], silencer: Silencer) {
    const { copies, injected, diagnostics } = injectForPolicy(config, crds);
    this.#config = config;
    this.rules = injected;
    for (const [crd, { value, locate }] of copies) this.#seen.set(crd.value, { ...crd, value, locate, plain: crd });
    const seen = [...this.#seen.values()];
    const errors = seen.flatMap((crd) => ruleErrors(config, crd, this.#rulesIn(crd.value)));
    // An entry makes a rule in each version.
    diagnostics.push(...new Map(errors.map((one) => [`${one.field} ${one.message}`, one])).values());
    if (!hasErrors(errors)) {
      const policy = writePolicy(config, injected);
      this.documents = policy.documents;
      diagnostics.push(...policy.diagnostics);
    }
    this.diagnostics = silencer.heard(diagnostics, crds);
    if (!hasErrors(this.diagnostics))
      this.diagnostics.push(...ownRuleWarnings(seen, injected, silencer, config.kubernetes));
  }

  seen(crd: InstalledCrd): InstalledCrd {
    return this.#seen.get(crd.value) ?? crd;
  }

  /** The rules of the CRDs themselves, where they stand in those that `seen` gives. */
  moved(injected: readonly InjectedRule[]): InjectedRule[] {
    return injected.map((one) => {
      const copy = this.#seen.get(one.crd);
      return copy ? inCopy(one, copy.value) : one;
    });
  }

  /** A CRD of an output with the policy's rules. One policy serves all outputs, so it must be exact for each. */
  inOutput(output: CrdOutput, one: Installed, diagnostics: Diagnostic[]): Installed {
    const generated = this.seen(one.generated);
    if (generated === one.generated) return one;
    if (one.crd === one.generated) return { ...one, crd: generated, generated };
    const { copy, moved } = withPolicyRules(this.#config, one.crd, this.#rulesIn(generated.value));
    const served = new CrdModel(generated.value).served.map(({ apiVersion }) => apiVersion);
    const isMatched =
      copy.value.metadata.name === generated.value.metadata.name &&
      new CrdModel(copy.value).served.every(({ apiVersion }) => served.includes(apiVersion));
    if (!isMatched || (one.changesSchema && ![...moved].every((pair) => this.#translateAlike(pair)))) {
      const { kind } = generated.value.spec.names;
      const message = `this output's patches change ${kind} so that the policy would not refuse just what its rules do`;
      const hint = "Move those patches to the top of the config, or give this output a config of its own.";
      const refusal = configError(this.#config, "no-translation", output.at, message, hint);
      diagnostics.push({ ...refusal, about: [topicOf(generated.value)] });
    }
    const crd: InstalledCrd = { value: copy.value, locate: copy.locate, plain: one.crd };
    return { ...one, crd, generated };
  }

  #rulesIn(crd: Crd): InjectedRule[] {
    return this.rules.filter((one) => one.crd === crd);
  }

  /** Whether a rule comes to the same validation in a patched CRD. */
  #translateAlike([before, after]: readonly [InjectedRule, InjectedRule]): boolean {
    const alone = (one: InjectedRule): unknown => {
      const onlyVersion = { ...one.crd, spec: { ...one.crd.spec, versions: [one.version.written] } };
      const version = new CrdModel(onlyVersion).versions[0] as VersionModel;
      return writePolicy(this.#config, [{ ...one, crd: onlyVersion, version }]).documents.map(({ value }) => value);
    };
    return !after.version.isServed || jsonEquals(alone(before), alone(after));
  }
}
