import { seesVersion } from "../analysis/visibility.ts";
import { jsonEquals } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import type { SchemaPath } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import { structuralAt } from "../crd/walk.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { Premises } from "./proof/premises.ts";
import type { Sides } from "./types.ts";
import { Trial } from "./witness/trial.ts";

/** One node in both schemas. */
export interface NodePair extends Sides<Structural> {
  path: SchemaPath;
  roots: Sides<Structural>;
  versions: Sides<VersionModel>;
  options: { kubernetes: Kubernetes };
  /** What each side is known to hold of its objects. */
  premises: Sides<Premises>;
  trial: Trial;
  /** The roots of the same versions, were the upgrade undone. */
  undone(): NodePair;
}

/** Two states of one CRD, with what has been worked out for each pair of their versions. */
export class Upgrade implements Sides<CrdModel> {
  readonly old: CrdModel;
  readonly next: CrdModel;
  readonly #kubernetes: Kubernetes;
  readonly #roots = new Map<string, NodePair>();
  #downgrade: Upgrade | undefined;

  constructor({ old, next }: Sides<CrdModel>, kubernetes: Kubernetes) {
    this.old = old;
    this.next = next;
    this.#kubernetes = kubernetes;
  }

  /** Whether two versions that both sides have differ in nothing but a name, which no check can see. */
  areTwins(one: string, other: string): boolean {
    return [this.old, this.next].every((crd) => {
      const [a, b] = [crd.version(one), crd.version(other)];
      const isAlike =
        a && b && jsonEquals(a.written.subresources, b.written.subresources) && jsonEquals(a.schema, b.schema);
      return isAlike && !seesVersion(a);
    });
  }

  /** The roots of two versions. A version that is gone stands for its own successor, which the cluster does not serve. */
  rootsOf(old: VersionModel, next = old): NodePair {
    const key = JSON.stringify([old.index, next.index, next === old]);
    const kubernetes = this.#kubernetes;
    const [versions, roots] = [
      { old, next },
      { old: old.root, next: next.root },
    ];
    const pair = this.#roots.get(key) ?? {
      ...roots,
      path: [],
      roots,
      versions,
      options: { kubernetes },
      premises: { old: new Premises(old, next, kubernetes), next: new Premises(next, old, kubernetes) },
      trial: new Trial(versions, this.next, kubernetes),
      undone: (): NodePair => {
        this.#downgrade ??= new Upgrade({ old: this.next, next: this.old }, kubernetes);
        return this.#downgrade.rootsOf(next, old);
      },
    };
    this.#roots.set(key, pair);
    return pair;
  }
}

/** None unless both schemas have the node. */
export function pairAt(site: NodePair, path: SchemaPath): NodePair | undefined {
  const [old, next] = [structuralAt(site.roots.old, path), structuralAt(site.roots.next, path)];
  return old && next && { ...site, old, next, path };
}
