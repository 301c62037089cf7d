import type { Expr } from "../cel/ast.ts";
import type { ResourceRule } from "../cluster/policies/spec.ts";
import { groupBy } from "../common/group.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import { and, cel, listOf, not, or, text } from "./syntax.ts";

/** A kind of request that a policy sees: the writes to one version of a CRD, or those to its scale. */
export interface Target {
  version: VersionModel;
  isScale: boolean;
}

const pluralOf = ({ document }: CrdModel): string => document.spec.names.plural;

function isAmong(value: Expr, given: readonly string[]): Expr {
  const names = [...new Set(given)].map(text);
  return names.length === 1 ? cel`${value} == ${names[0] as Expr}` : cel`${value} in ${listOf(names)}`;
}

/** The requests that a policy must see for some targets. */
export class Matches {
  readonly #crds: CrdModel[];
  readonly #scaled: Set<CrdModel>;

  constructor(targets: readonly Target[]) {
    this.#crds = [...new Set(targets.map(({ version }) => version.crd))];
    this.#scaled = new Set(targets.flatMap(({ version, isScale }) => (isScale ? version.crd : [])));
  }

  /** Every served version is listed, so none is converted to another. One that a later CRD adds will be. */
  get resourceRules(): ResourceRule[] {
    return this.#crds.map((crd) => ({
      apiGroups: [crd.group],
      apiVersions: crd.served.map(({ name }) => name),
      operations: ["CREATE", "UPDATE"],
      resources: [
        pluralOf(crd),
        ...(crd.served.some(({ hasStatus }) => hasStatus) ? [`${pluralOf(crd)}/status`] : []),
        ...(this.#scaled.has(crd) ? [`${pluralOf(crd)}/scale`] : []),
      ],
    }));
  }

  /** Whether a request is for none of some targets, which are all of one sort. None if that cannot happen. */
  isElsewhere(targets: readonly Target[]): Expr | undefined {
    const isScale = targets.some((target) => target.isScale);
    const terms: Expr[] = [];
    const kinds: string[] = [];
    for (const [crd, some] of groupBy(targets, ({ version }) => version.crd)) {
      const versions = some.map(({ version }) => version);
      const isWhole = crd.served.every((version) => versions.includes(version));
      const hasNamesake = this.#crds.some((other) => other !== crd && other.kind === crd.kind);
      if (isScale) {
        const names = versions.map(({ name }) => name);
        const isOurs = cel`request.resource.group == ${text(crd.group)} && request.resource.resource == ${text(pluralOf(crd))}`;
        terms.push(and(this.#scaled.size > 1 && isOurs, !isWhole && isAmong(cel`request.resource.version`, names)));
      } else if (isWhole && !hasNamesake && crd.kind !== "Scale") kinds.push(crd.kind);
      else {
        const apiVersions = versions.map(({ apiVersion }) => apiVersion);
        const isKind = this.#crds.length > 1 && isAmong(cel`object.kind`, [crd.kind]);
        terms.push(and(isKind, isAmong(cel`object.apiVersion`, apiVersions)));
      }
    }
    if (isScale) {
      const isAnyScale = terms.every(({ kind }) => kind === "literal");
      return or(cel`object.apiVersion != "autoscaling/v1"`, !isAnyScale && not(or(...terms)));
    }
    if (kinds.length === this.#crds.length && this.#scaled.size === 0) return undefined;
    return not(or(kinds.length > 0 && isAmong(cel`object.kind`, kinds), ...terms));
  }
}
