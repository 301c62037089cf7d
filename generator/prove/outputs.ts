import type { Diagnostic, Topic } from "../common/diagnostic.ts";
import { topicOf } from "../config/ignore.ts";
import { ruleIdentity } from "../config/rule-identity.ts";
import type { InjectedRule } from "../config/targets.ts";
import { type SchemaPath, schemaAt } from "../crd/path.ts";
import { type SchemaSite, sitesAt } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import { type Fixture, topicOfObject } from "./cases/fixture.ts";
import { createOfflineCluster, type OfflineCluster, type Setting } from "./cases/offline.ts";
import { type FixtureResult, runFixture } from "./cases/run.ts";
import { runDerivedCases } from "./derived.ts";
import { checkHistories } from "./histories/index.ts";
import { type Generated, labelSites } from "./label-sites.ts";
import { runNamedCases } from "./named-cases.ts";

/** The CRDs of an entry of `output.crds` or `output.helm`. */
export interface WrittenCrds {
  dir: string;
  crds: readonly { generated: Crd; written: Crd; changesSchema: boolean }[];
}

/** An output whose patches change how objects are judged. */
interface Variant {
  dir: string;
  /** Each generated CRD that differs there, and its form there. */
  changed: ReadonlyMap<Crd, Crd>;
  offline: OfflineCluster;
}

/** The generated CRDs as such an output has them. */
export interface Patched extends Pick<Variant, "dir" | "offline"> {
  /** Each rule of the config, as it stands there. */
  moved: ReadonlyMap<InjectedRule, readonly InjectedRule[]>;
}

export function inOutput(dir: string, diagnostics: readonly Diagnostic[], about: readonly Topic[]): Diagnostic[] {
  return diagnostics.map((one) => ({ about, ...one, message: `${one.message} (in the output ${dir})` }));
}

function runInOutput(dir: string, offline: OfflineCluster, fixture: Fixture): FixtureResult {
  const result = runFixture(offline, fixture);
  const about = fixture.requests.map(({ manifest }) => topicOfObject(manifest.value));
  return { ...result, explain: () => inOutput(dir, result.explain(), about) };
}

function judgesAny(offline: OfflineCluster, { requests }: Fixture, isWanted: (crd: Crd) => boolean): boolean {
  return requests.some(({ manifest }) => {
    const found = offline.lookup(manifest);
    return found.outcome === "judge" && isWanted(found.crd);
  });
}

/** Where a rule of the config stands in a patched CRD. One that was removed is there as a rule that allows all. */
function movedTo(crd: Crd, injected: InjectedRule): InjectedRule[] {
  const { version, path, rule, origin } = injected;
  const inVersion = (at: SchemaPath): SchemaSite[] =>
    sitesAt(crd, at).filter((site) => site.version.name === version.name);
  return inVersion(path).flatMap((site) => {
    const rules = site.schema["x-kubernetes-validations"] ?? [];
    const namesakes = rules.filter((other) => ruleIdentity(other) === ruleIdentity(rule));
    const standing = rules.find((other) => other.rule === rule.rule) ?? namesakes[0];
    if (standing) return { ...site, origin, rule: standing };
    if (origin.kind !== "named") return [];
    // A rule goes rightly with a field that it speaks of.
    const { path: subject, reads } = origin.meaning;
    const hasFields = inVersion(subject).some(({ schema }) => reads.every((read) => schemaAt(schema, read)));
    return hasFields ? { ...site, origin, rule: { rule: "true" } } : [];
  });
}

/** Holds the fixtures and the derived cases to what the outputs write. */
export class OutputProofs {
  readonly #generated: Generated & Setting;
  readonly #outputs: readonly WrittenCrds[];
  readonly #variants: Variant[];
  readonly #clusters = new Map<WrittenCrds, OfflineCluster>();

  constructor(generated: Generated & Setting, outputs: readonly WrittenCrds[]) {
    this.#generated = generated;
    this.#outputs = outputs;
    this.#variants = outputs.flatMap(({ dir, crds }) => {
      // Under its generated names, which are those that the fixtures and the config use.
      const changed = new Map(
        crds
          .filter(({ changesSchema }) => changesSchema)
          .map(({ generated: crd, written }): [Crd, Crd] => [
            crd,
            { ...crd, spec: { ...written.spec, group: crd.spec.group, names: crd.spec.names } },
          ]),
      );
      if (changed.size === 0) return [];
      const all = generated.crds.map((crd) => changed.get(crd) ?? crd);
      return { dir, changed, offline: createOfflineCluster(all, generated) };
    });
  }

  /** A fixture's result in each output that changes a CRD by which `offline` judges it. */
  ofSharedFixture(offline: OfflineCluster, fixture: Fixture): FixtureResult[] {
    return this.#variants
      .filter(({ changed }) => judgesAny(offline, fixture, (crd) => changed.has(crd)))
      .map((variant) => runInOutput(variant.dir, variant.offline, fixture));
  }

  /** The results of a case with an `output`: one for each entry of that folder that writes its kind. */
  ofOwnCase(fixture: Fixture): FixtureResult[] {
    const entries = this.#outputs.filter(({ dir }) => fixture.outputs?.includes(dir));
    const judging = entries.filter((entry) =>
      judgesAny(this.#clusterOf(entry, entries), fixture, (crd) => entry.crds.some(({ written }) => written === crd)),
    );
    return (judging.length > 0 ? judging : entries.slice(0, 1)).map((entry) =>
      runInOutput(entry.dir, this.#clusterOf(entry, entries), fixture),
    );
  }

  get patched(): Patched[] {
    return this.#variants.map(({ dir, changed, offline }) => {
      const standing = (one: InjectedRule): InjectedRule[] => {
        const crd = changed.get(one.crd);
        return crd ? movedTo(crd, one) : [one];
      };
      return { dir, offline, moved: new Map(this.#generated.injected.map((one) => [one, standing(one)])) };
    });
  }

  /** What the derived cases find in the outputs, less what is `known` of the generated CRDs. */
  ofDerivedCases(known: readonly Diagnostic[]): Diagnostic[] {
    const { config, injected: all } = this.#generated;
    const said = new Set(known.map(({ message }) => message));
    return this.#variants.flatMap(({ dir, changed, offline }) =>
      [...changed].flatMap(([generated, crd]) => {
        const injected = all.filter((one) => one.crd === generated).flatMap((one) => movedTo(crd, one));
        const derived = labelSites({ config, crds: [crd], injected }).map((site) =>
          runDerivedCases(config, offline.judge, site),
        );
        const named = runNamedCases(config, injected);
        const found = [...derived, ...named]
          .flatMap(({ diagnostics }) => diagnostics)
          .concat(checkHistories(config, derived, named))
          .filter(({ message }) => !said.has(message));
        return inOutput(dir, found, [topicOf(crd)]);
      }),
    );
  }

  /** An entry's CRDs, beside the other CRDs of its folder. */
  #clusterOf(entry: WrittenCrds, sharers: readonly WrittenCrds[]): OfflineCluster {
    const byName = new Map(
      [...sharers, entry].flatMap(({ crds }) => crds.map(({ written }) => [written.metadata.name, written])),
    );
    const cluster = this.#clusters.get(entry) ?? createOfflineCluster([...byName.values()], this.#generated);
    this.#clusters.set(entry, cluster);
    return cluster;
  }
}
