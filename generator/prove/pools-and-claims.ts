import { Language, patternLanguage } from "../analysis/automata/index.ts";
import { walkExpr } from "../cel/ast.ts";
import { type Diagnostic, error, hasErrors, warning } from "../common/diagnostic.ts";
import { stringifyJson } from "../common/json.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import { DEFAULT_TARGETS, labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath, schemaAt } from "../crd/path.ts";
import { ParsedRule, ruleName } from "../crd/rules.ts";
import { whyNeverRun } from "../crd/sites.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import { type acceptedBy, exampleKey, wellFormedKeys } from "./key-languages.ts";
import { type Demand, type Generated, type LabelSite, labelSites, otherRules } from "./label-sites.ts";
import { describePlace } from "./wording.ts";

/** A rule or keyword that may refuse a key. */
interface KeyCheck {
  /** How a message names it. Checks of one name mostly mean the same. */
  name: string;
  /** Equal for checks that surely mean the same. */
  text: string;
  /** For a rule that the config adds. */
  origin?: RuleOrigin | undefined;
  /** The keys that pass; none where that cannot be worked out. */
  accepted(): Language | undefined;
}

/** The longest key that Karpenter's requirements take. Nothing is claimed of longer ones. */
const LONGEST_KEY = 316;
const OPAQUE_KEYWORDS = ["format", "allOf", "anyOf", "oneOf", "not"] as const;

function keywordChecks(schema: Schema): KeyCheck[] {
  const { pattern, minLength = 0, maxLength = LONGEST_KEY } = schema;
  const check = (keyword: keyof Schema, accepted: KeyCheck["accepted"]): KeyCheck[] =>
    schema[keyword] === undefined
      ? []
      : [{ name: keyword, text: `${keyword} ${stringifyJson(schema[keyword])}`, accepted }];
  return [
    ...check("pattern", () => patternLanguage(pattern ?? "")),
    ...check("enum", () => Language.of(...(schema.enum ?? []).map(String))),
    ...(minLength > 1 ? check("minLength", () => Language.sized(Number(minLength))) : []),
    ...(maxLength < LONGEST_KEY ? check("maxLength", () => Language.sized(0, Number(maxLength))) : []),
    ...OPAQUE_KEYWORDS.flatMap((keyword) => check(keyword, () => undefined)),
  ];
}

function mentions(rule: ValidationRule, field: string): boolean {
  const { expr } = new ParsedRule(rule);
  let found = false;
  if (expr) {
    walkExpr(expr, (node) => {
      found ||= node.kind === "select" && node.field === field;
    });
  }
  return found;
}

/** All that has a say about the keys at a site: its keywords and rules, and the rules above that read its field. */
function keyChecks(site: LabelSite, accepts: typeof acceptedBy): KeyCheck[] {
  const { schema, shape, path, origins } = site;
  const root = site.version.schema;
  const keywords = shape === "string" ? keywordChecks(schema) : [];
  if (whyNeverRun(site)) return keywords;
  const ruleCheck = (rule: ValidationRule, text: string, accepted: KeyCheck["accepted"]): KeyCheck => ({
    name: ruleName(rule),
    text,
    origin: origins.get(rule),
    accepted,
  });
  const own = (schema["x-kubernetes-validations"] ?? [])
    .filter((rule) => origins.get(rule)?.kind !== "named")
    .map((rule) => ruleCheck(rule, `${shape} ${rule.rule}`, () => accepts(rule.rule, shape)));
  const field = path.findLast((step) => step.kind === "property")?.name ?? "";
  const above = path.flatMap((_, depth) =>
    otherRules(site, schemaAt(root, path.slice(0, depth)) ?? {})
      .filter((rule) => mentions(rule, field))
      .map((rule) => ruleCheck(rule, `${path.length - depth} above ${rule.rule}`, () => undefined)),
  );
  return [...own, ...keywords, ...above];
}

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
