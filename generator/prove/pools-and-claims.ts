import type { Language } from "../analysis/automata/index.ts";
import { type Diagnostic, error, hasErrors, warning } from "../common/diagnostic.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import { DEFAULT_TARGETS, labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import { type KeyCheck, keyChecks } from "./key-checks.ts";
import { type acceptedBy, exampleKey, wellFormedKeys } from "./key-languages.ts";
import { type Demand, type Generated, type LabelSite, labelSites } from "./label-sites.ts";
import { describePlace } from "./wording.ts";

interface KeyField {
  site: LabelSite;
  checks: KeyCheck[];
  /** Whether Karpenter keeps keys there, and whether `targets` lists it. */
  isKarpenters: boolean;
  isTarget: boolean;
}

/** Karpenter copies a pool's keys whether or not `targets` lists their fields, so all of those fields count. */
function keyFields({ config, crds, injected }: Generated, kind: string, accepts: typeof acceptedBy): KeyField[] {
  const ofKind = crds.filter((crd) => crd.spec.names.kind === kind);
  const nodesAt = (targets: Config["targets"]): Set<Schema> =>
    new Set(ofKind.flatMap((crd) => labelTargets(targets, crd)).map(({ schema }) => schema));
  const [karpenters, targets] = [nodesAt(DEFAULT_TARGETS), nodesAt(config.targets)];
  const widened = { ...config, targets: [...config.targets, ...DEFAULT_TARGETS] };
  return labelSites({ config: widened, crds: ofKind, injected }).map((site) => ({
    site,
    checks: keyChecks(site, accepts),
    isKarpenters: karpenters.has(site.schema),
    isTarget: targets.has(site.schema),
  }));
}

/** The keys that a claim's check refuses and a pool takes. They are too many if not `exact`. */
function strandedBy(check: KeyCheck, pool: KeyField): { keys: Language | undefined; exact: boolean } {
  const refused = check.accepted()?.complement();
  // The config's label rules are compared on every string; the rest, such as a pattern, on what can be a label key.
  let keys = check.origin && "shape" in check.origin ? refused : refused?.intersect(wellFormedKeys());
  let exact = true;
  // A check of the same name mostly leaves nothing, and then the others need not be asked.
  for (const own of [...pool.checks.filter(({ name }) => name === check.name), ...pool.checks]) {
    if (!keys || keys.isEmpty()) break;
    const accepted = own.accepted();
    if (accepted) keys = keys.intersect(accepted);
    else exact = false;
  }
  return { keys, exact };
}

/** Nothing if every key that the pool's field takes passes the claim's check. */
function compare(config: Config, pool: KeyField, claim: KeyField, check: KeyCheck): Diagnostic[] {
  const { keys, exact } = strandedBy(check, pool);
  if (keys?.isEmpty()) return [];
  const key = keys && exampleKey(keys);
  const entry = check.origin?.entry;
  const label = entry && "labels" in entry ? entry.labels.find((listed) => listed.key === key) : undefined;
  const details = { ...config.locate((label ?? entry)?.at), field: formatPath(pool.site.path) };
  const [from, to] = [describePlace(pool.site), describePlace(claim.site)];
  if (key === undefined || !exact) {
    return [
      warning("not-proved", `it is not proved that every key at ${from} passes the ${check.name} at ${to}`, details),
    ];
  }
  const message = `${JSON.stringify(key)} is allowed at ${from} but refused by the ${check.name} at ${to}, so a NodePool that uses it would make NodeClaims that the server refuses`;
  const hint =
    pool.isTarget || check.origin?.kind === "custom" || !entry
      ? "Allow the key on NodeClaim too, or refuse it on NodePool."
      : `Add NodePool's ${formatPath(pool.site.path)} to "targets".`;
  // What the CRDs brought with them is not the config's mistake.
  return [(entry ? error : warning)("pool-exceeds-claim", message, { ...details, hint })];
}

/** The claim's label rules that need no automaton: on both sides the rule is proved, and the config gives the pool no more. */
function settledByConfig(
  pool: LabelSite,
  claim: LabelSite,
  rightRules: ReadonlySet<Demand["rule"]>,
): Set<RuleOrigin | undefined> {
  const proved = ({ demands }: LabelSite): Demand[] => demands.filter(({ rule }) => rule && rightRules.has(rule));
  const onPool = new Map(proved(pool).map((demand) => [demand.entry, demand]));
  const settled = proved(claim).filter(({ entry, allows }) => {
    const own = onPool.get(entry);
    return own && ("key" in entry || entry.labels.every(({ key }) => allows(key) || !own.allows(key)));
  });
  return new Set(settled.map(({ rule }) => claim.origins.get(rule as ValidationRule)));
}

function claimsFor(pool: KeyField, all: readonly KeyField[]): KeyField[] {
  const claims = all.filter(({ site }) => site.crd.spec.group === pool.site.crd.spec.group);
  const alike = claims.filter(
    (claim) => (pool.isKarpenters && claim.isKarpenters) || (pool.isTarget && claim.isTarget),
  );
  return alike.length > 0 ? alike : claims;
}

/** Karpenter copies a pool's requirements and labels into the requirements of each claim that it makes. */
export function provePoolsFitClaims(
  generated: Generated,
  accepts: typeof acceptedBy,
  rightRules: ReadonlySet<Demand["rule"]>,
): { poolsFitClaims: boolean | undefined; diagnostics: Diagnostic[] } {
  const claims = keyFields(generated, "NodeClaim", accepts);
  const pairs = keyFields(generated, "NodePool", accepts).flatMap((pool) =>
    claimsFor(pool, claims).map((claim) => ({ pool, claim })),
  );
  const diagnostics = pairs.flatMap(({ pool, claim }) => {
    const shared = new Set(pool.checks.map(({ text }) => text));
    const settled = settledByConfig(pool.site, claim.site, rightRules);
    let doubt: Diagnostic[] = [];
    for (const check of claim.checks.filter(({ text, origin }) => !shared.has(text) && !settled.has(origin))) {
      const found = compare(generated.config, pool, claim, check);
      if (hasErrors(found)) return found;
      if (doubt.length === 0) doubt = found;
    }
    return doubt;
  });
  return { poolsFitClaims: pairs.length > 0 ? diagnostics.length === 0 : undefined, diagnostics };
}
