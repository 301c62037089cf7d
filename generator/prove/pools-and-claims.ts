import { isUnknowable } from "../admission/causes.ts";
import { refusalCauses } from "../admission/diagnostics.ts";
import type { Judge, LocatedCause } from "../admission/types.ts";
import type { Language } from "../analysis/automata/index.ts";
import { type Diagnostic, error, hasErrors, warning } from "../common/diagnostic.ts";
import type { JsonObject } from "../common/json.ts";
import { aboutNode } from "../config/ignore.ts";
import { labelKeyError } from "../config/label-syntax.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import { DEFAULT_TARGETS, labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { Setting } from "./cases/offline.ts";
import { type KeyCheck, keyChecks, policyChecks } from "./key-checks.ts";
import { type acceptedBy, exampleKey, wellFormedKeys } from "./key-languages.ts";
import { type Demand, type Generated, type LabelSite, labelSites } from "./label-sites.ts";
import { buildSkeleton, type Skeleton } from "./skeleton.ts";
import { describePlace } from "./wording.ts";

interface KeyField {
  site: LabelSite;
  checks: KeyCheck[];
  /** Whether Karpenter keeps keys there, and whether `targets` lists it. */
  isKarpenters: boolean;
  isTarget: boolean;
  /** Whether the server takes an object with this key; undefined where that cannot be tried. */
  takes(key: string): boolean | undefined;
}

function trialAt(site: LabelSite, judge: Judge, { kubernetes }: Config): KeyField["takes"] {
  const causesOf = (object: JsonObject): LocatedCause[] => refusalCauses(judge.judge(object));
  let built: { skeleton: Skeleton | undefined; failing: Set<unknown> } | undefined;
  return (key) => {
    if (!built) {
      const skeleton = buildSkeleton(site, judge, { kubernetes });
      built = { skeleton, failing: new Set(skeleton && causesOf(skeleton.object).map(({ rule }) => rule)) };
    }
    const { skeleton, failing } = built;
    const causes = skeleton && causesOf(skeleton.holding(site.shape === "map" ? { [key]: skeleton.filler } : key));
    // What refuses a harmless key too is not about this one.
    return !causes || causes.some(isUnknowable) ? undefined : causes.every(({ rule }) => failing.has(rule));
  };
}

/** Karpenter copies a pool's keys whether or not `targets` lists their fields, so all of those fields count. */
function keyFields(
  { config, crds, injected, policies }: Generated & Pick<Setting, "policies">,
  kind: string,
  accepts: typeof acceptedBy,
  judge: Judge,
): KeyField[] {
  const ofKind = crds.filter((crd) => crd.spec.names.kind === kind);
  const nodesAt = (targets: Config["targets"]): Set<Schema> =>
    new Set(ofKind.flatMap((crd) => labelTargets(targets, crd)).map(({ schema }) => schema));
  const [karpenters, targets] = [nodesAt(DEFAULT_TARGETS), nodesAt(config.targets)];
  const widened = { ...config, targets: [...config.targets, ...DEFAULT_TARGETS] };
  const served = labelSites({ config: widened, crds: ofKind, injected }).filter(({ version }) => version.isServed);
  return served.map((site) => ({
    site,
    checks: [...keyChecks(site, accepts), ...(kind === "NodeClaim" ? policyChecks(site, policies) : [])],
    isKarpenters: karpenters.has(site.schema),
    isTarget: targets.has(site.schema),
    takes: trialAt(site, judge, config),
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

/** Where automata cannot decide, the server is asked about the listed keys and those near what the check names. */
function strandedByTrial(
  config: Config,
  pool: KeyField,
  claim: KeyField,
  check: KeyCheck,
  likely?: string,
): string | undefined {
  const listed = config.domains.flatMap(({ labels }) => labels.map(({ key }) => key));
  const near = check.mentioned().flatMap((text) => [text, `${text}x`, `${text}/x`, `x${text}`]);
  return [...new Set([likely ?? [], near, listed].flat())].find(
    (key) => !labelKeyError(key) && claim.takes(key) === false && pool.takes(key),
  );
}

/** Nothing if every key that the pool's field takes passes the claim's check. */
function compare(config: Config, pool: KeyField, claim: KeyField, check: KeyCheck): Diagnostic[] {
  const { keys, exact } = strandedBy(check, pool);
  if (keys?.isEmpty()) return [];
  const example = keys && exampleKey(keys);
  const key = exact && example !== undefined ? example : strandedByTrial(config, pool, claim, check, example);
  const entry = check.origin?.entry;
  const label = entry && "labels" in entry ? entry.labels.find((listed) => listed.key === key) : undefined;
  const details = {
    ...config.locate((label ?? entry)?.at),
    field: formatPath(pool.site.path),
    about: aboutNode(pool.site),
  };
  const [from, to] = [describePlace(pool.site), describePlace(claim.site)];
  if (key === undefined) {
    return [
      warning("not-proved", `it is not proved that every key at ${from} passes the ${check.name} at ${to}`, details),
    ];
  }
  const message = `${JSON.stringify(key)} is allowed at ${from} but refused by the ${check.name} at ${to}, so a NodePool that uses it would make NodeClaims that the server refuses`;
  const hint =
    pool.isTarget || !check.origin || !("shape" in check.origin)
      ? "Allow the key on NodeClaim too, or refuse it on NodePool."
      : `Add NodePool's ${formatPath(pool.site.path)} to "targets".`;
  return [error("pool-exceeds-claim", message, { ...details, hint })];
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
  generated: Generated & Pick<Setting, "policies">,
  accepts: typeof acceptedBy,
  rightRules: ReadonlySet<Demand["rule"]>,
  judge: Judge,
): { poolsFitClaims: boolean | undefined; diagnostics: Diagnostic[] } {
  const claims = keyFields(generated, "NodeClaim", accepts, judge);
  const pairs = keyFields(generated, "NodePool", accepts, judge).flatMap((pool) =>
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
