import type { Judge, JudgeOptions, PolicyOutcome, ValidateOptions } from "../../admission/types.ts";
import { outcomeDiagnostics } from "../../analysis/explain-policy.ts";
import type { Accepted } from "../../cluster/cautions.ts";
import { createJudge } from "../../cluster/judge.ts";
import { namesResource } from "../../cluster/policies/match.ts";
import { outcomesOnCrd } from "../../cluster/policies/on-crds.ts";
import type { PolicySet } from "../../cluster/policies/set.ts";
import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { type Json, stringAt, withValueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { CrdModel } from "../../crd/model.ts";
import { samePath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { positionOf } from "../../report/parts.ts";
import { faultErrors, unboundWarnings } from "../../workspace/policies.ts";
import type { UnknownPlace } from "./unknown-values.ts";

/** How many built-in objects of a kind a policy matches, and was not run on. */
export interface NotRun {
  policy: string;
  kind: string;
  count: number;
}

type Resource = Accepted & { unknown: readonly UnknownPlace[] };

const NAMESPACE = ["metadata", "namespace"];

/** As Kubernetes names the resources of its own kinds. */
function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  return name === "endpoints" ? name : `${name.replace(/(?<![aeiou])y$/, "ie").replace(/s$/, "se")}s`;
}

/** What the policies have to say of each manifest. */
export class PolicyChecks {
  readonly #set: PolicySet;
  readonly #kubernetes: Kubernetes;
  readonly #crds: readonly Crd[];
  readonly #judge: Judge;
  readonly #isMatched = new Map<CrdModel, boolean>();
  readonly #notRun = new Map<string, NotRun>();
  /** The errors of refused documents that have not been judged as manifests yet, by position. */
  readonly #faults: Map<string, Diagnostic[]>;

  constructor(set: PolicySet, crds: readonly Crd[], earlierCrds: readonly Json[]) {
    this.#set = set;
    this.#kubernetes = set.server.kubernetes;
    this.#crds = crds;
    this.#judge = createJudge(crds, { kubernetes: this.#kubernetes, earlierCrds, policies: set });
    this.#faults = new Map(set.faults.map((fault) => [positionOf(fault.document.locate()), faultErrors(fault)]));
  }

  /** For a custom resource that its CRD accepts, stand-ins aside. It is judged in each namespace that it is deployed to. */
  ofResource(resource: Resource, namespaces: () => string[]): Diagnostic[] {
    const { crd } = resource.version;
    if (!this.#isMatched.has(crd)) this.#isMatched.set(crd, this.#set.on(crd).length > 0);
    if (!this.#isMatched.get(crd)) return [];
    const isMovable = crd.isNamespaced && !resource.unknown.some(({ path }) => samePath(path, NAMESPACE));
    if (!isMovable) return this.#ofRequest(resource);
    const { value, request } = resource;
    return namespaces().flatMap((namespace) => {
      if (namespace === (stringAt(value, NAMESPACE) ?? "")) return this.#ofRequest(resource);
      const moved = (object: unknown): Json => withValueAt(object as Json, NAMESPACE, namespace);
      const old = request.old === undefined ? undefined : moved(request.old);
      const found = this.#ofRequest({ ...resource, value: moved(value), request: { ...request, old } });
      return found.map((one) => ({ ...one, message: `${one.message} (in ${namespace}, where kustomize puts it)` }));
    });
  }

  #ofRequest(resource: Resource): Diagnostic[] {
    const outcomes: PolicyOutcome[] = [];
    const { causes } = this.#judge.judge(resource.value, {
      ...resource.request,
      unknown: resource.unknown.map(({ path, part }) => (part === "key" ? path.slice(0, -1) : path)),
      onPolicy: (outcome) => outcomes.push(outcome),
    });
    const [other] = causes.filter(({ policy }) => !policy);
    if (!other)
      return outcomeDiagnostics(
        [...outcomes, ...causes.flatMap(({ policy }) => policy ?? [])],
        resource,
        this.#kubernetes,
      );
    const reason =
      resource.unknown.length > 0 ? "the server needs a value that is encrypted or a placeholder" : other.message;
    return [error("policy-undecided", `the policies are undecided, since ${reason}`, resource.locate())];
  }

  /** The options of the request that follows one. What a policy denies is not stored; what is undecided may be. */
  after(value: unknown, request: ValidateOptions): ValidateOptions {
    const listening: JudgeOptions = { ...request, onPolicy: () => {} };
    const { old, manager } = this.#judge.after(value, listening);
    return { ...request, old, manager };
  }

  /** An input of the config is judged as it is generated. */
  ofCrd(manifest: Located, old: Json | undefined, isGenerated: boolean): Diagnostic[] {
    const name = stringAt(manifest.value, ["metadata", "name"]);
    const crd = (isGenerated && this.#crds.find(({ metadata }) => metadata.name === name)) || manifest.value;
    return outcomeDiagnostics(outcomesOnCrd(this.#set, crd, old), manifest, this.#kubernetes);
  }

  /** Notes the policies that would be run on it. It has errors if it is itself a policy that the server refuses. */
  ofBuiltIn({ group, kind }: { group: string; kind: string }, manifest: Located): Diagnostic[] {
    const isExempt = kind.startsWith("ValidatingAdmissionPolicy");
    const names = this.#set.policies.flatMap(({ name, spec, bindings }) => {
      const rules = spec.matchConstraints?.resourceRules;
      return !isExempt && bindings.length > 0 && namesResource(rules, group === "v1" ? "" : group, pluralOf(kind))
        ? name
        : [];
    });
    for (const policy of new Set(names)) {
      const count = (this.#notRun.get(`${policy} ${kind}`)?.count ?? 0) + 1;
      this.#notRun.set(`${policy} ${kind}`, { policy, kind, count });
    }
    if (this.#faults.size === 0) return [];
    const position = positionOf(manifest.locate());
    const errors = this.#faults.get(position) ?? [];
    this.#faults.delete(position);
    return errors;
  }

  get notRun(): NotRun[] {
    return [...this.#notRun.values()];
  }

  /** For the end of a run. */
  diagnostics(): Diagnostic[] {
    return [...[...this.#faults.values()].flat(), ...unboundWarnings(this.#set)];
  }
}
