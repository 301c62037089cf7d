import type { Judge } from "../../admission/types.ts";
import type { Expr } from "../../cel/ast.ts";
import { createJudge } from "../../cluster/judge.ts";
import { Life } from "../../cluster/life.ts";
import { CrdModel, type VersionModel } from "../../crd/model.ts";
import type { ParsedRule } from "../../crd/rules.ts";
import type { RuleSite } from "../../crd/sites.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { type ObjectBuilder, objectBuilder } from "../../synthesis/objects.ts";
import type { Example } from "../../synthesis/requests.ts";
import { ruleExamples } from "../../synthesis/rule-search.ts";

/** Most rules are sound, and the plainest ways to fail one mostly show that it is not. */
const MAX_PAIRS = 4;

/** One version of a CRD on a server, with no other to convert to, and a way to build its objects. */
export class Bench {
  readonly version: VersionModel;
  readonly judge: Judge["judge"];
  readonly #kubernetes: Kubernetes;
  #builder: ObjectBuilder | undefined;

  constructor({ crd: { document }, written }: VersionModel, kubernetes: Kubernetes) {
    const { conversion: _, ...spec } = document.spec;
    const crd = new CrdModel({
      ...document,
      spec: { ...spec, versions: [{ ...written, served: true, storage: true }] },
    });
    this.version = crd.versions[0] as VersionModel;
    this.judge = createJudge([crd.document], { kubernetes }).judge;
    this.#kubernetes = kubernetes;
  }

  get builder(): ObjectBuilder {
    this.#builder ??= objectBuilder(this.version, { kubernetes: this.#kubernetes });
    return this.#builder;
  }

  newLife(): Life {
    return new Life(this.version.crd, this.#kubernetes);
  }

  /** Objects that are likely to fail a rule on a node, and to be taken when they are new. */
  failing({ node, path }: RuleSite, rule: ParsedRule): Iterable<Example> {
    return ruleExamples({
      builder: this.builder,
      node,
      path,
      rule,
      aim: rule.expr as Expr,
      passes: false,
      maxPairs: MAX_PAIRS,
    });
  }
}

/** Gives the bench of a version, which is made when it is first needed. */
export function createBenches(kubernetes: Kubernetes): (version: VersionModel) => Bench {
  const benches = new Map<VersionModel, Bench>();
  return (version) => {
    const bench = benches.get(version) ?? new Bench(version, kubernetes);
    benches.set(version, bench);
    return bench;
  };
}
