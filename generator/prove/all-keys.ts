import { keysAccepted, Language, patternLanguage, stringsAccepted } from "../analysis/automata/index.ts";
import { parse, STORED } from "../cel/parse.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { TargetShape } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../schema/path.ts";
import { type Demand, describeEntry, type LabelSite } from "./label-sites.ts";
import { describePlace } from "./wording.ts";

export interface KeyProofs {
  /** The label rules that are right for every string. */
  proved: number;
  /** Those that are wrong for some string. */
  refuted: number;
  /** The label rules outside the decidable forms, which only the cases vouch for. */
  tested: number;
  /** Whether what a NodePool may use was proved to be allowed on a NodeClaim; undefined if there is no such pair. */
  poolsFitClaims: boolean | undefined;
  diagnostics: Diagnostic[];
}

/** A site with the language of each of its rules. */
interface DecidedSite {
  site: LabelSite;
  rules: { demand: Demand; accepted: Language | undefined }[];
}

const DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const PREFIXED_KEY = String.raw`^${DNS_LABEL}(\.${DNS_LABEL})*/[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$`;

/** The strings, or the map keys, that a rule's text accepts. */
export function acceptedBy(source: string, shape: TargetShape): Language | undefined {
  const parsed = parse(source, STORED);
  if (!parsed.ok) return undefined;
  return shape === "map" ? keysAccepted(parsed.expr) : stringsAccepted(parsed.expr);
}

/** What the config means by an entry. It is built from the entry alone, and shares nothing with the rule's text. */
function meantBy(entry: Demand["entry"], kind: string): Language {
  if ("key" in entry) return Language.of(entry.key).complement();
  const optional = (language: Language): Language => language.union(Language.of(""));
  const slashless = Language.without("/");
  const lead = entry.match === "suffix" ? slashless : optional(slashless.followedBy(Language.of(".")));
  const restricted = lead.followedBy(Language.of(entry.name), optional(Language.of("/").followedBy(Language.all())));
  const listed = entry.labels.filter(({ except }) => !except.includes(kind)).map(({ key }) => key);
  return restricted.minus(Language.of(...listed)).complement();
}

/** A member that looks like a real label, where there is one. */
function exampleKey(keys: Language): string | undefined {
  const any = keys.example();
  return any === undefined ? any : (keys.intersect(patternLanguage(PREFIXED_KEY) ?? keys).example() ?? any);
}

/** Nothing if the rule is right for every key. */
function ruleError(config: Config, site: LabelSite, demand: Demand, accepted: Language | undefined): Diagnostic[] {
  const difference = accepted?.differenceFrom(meantBy(demand.entry, site.crd.spec.names.kind));
  if (difference?.isEmpty()) return [];
  const subject = `at ${describePlace(site)}, the rule for ${describeEntry(demand.entry)}`;
  const details = { ...config.locate(demand.entry.at), field: formatPath(site.path) };
  const key = difference && exampleKey(difference);
  if (key === undefined) {
    return [
      warning("not-proved", `${subject} is outside the decidable forms, so it is tested but not proved`, details),
    ];
  }
  const [does, should] = accepted?.has(key) ? ["allows", "refuses"] : ["refuses", "allows"];
  return [error("all-keys", `${subject} ${does} ${JSON.stringify(key)}, which the config ${should}`, details)];
}

function allowedAt({ rules }: DecidedSite): Language | undefined {
  return rules.reduce<Language | undefined>(
    (all, { accepted }) => accepted && all?.intersect(accepted),
    Language.all(),
  );
}

function strandedKey(config: Config, pool: DecidedSite, claim: DecidedSite, key: string): Diagnostic {
  const entry = claim.rules.find(({ accepted }) => !accepted?.has(key))?.demand.entry;
  const label = entry && "labels" in entry ? entry.labels.find((listed) => listed.key === key) : undefined;
  const message =
    `${JSON.stringify(key)} is allowed at ${describePlace(pool.site)} but refused at ${describePlace(claim.site)}, ` +
    "so a NodePool that uses it would make NodeClaims that the server refuses";
  return error("pool-exceeds-claim", message, {
    ...config.locate((label ?? entry)?.at),
    field: formatPath(pool.site.path),
    hint: "Allow the key on NodeClaim too, or refuse it on NodePool.",
  });
}

/** Karpenter copies a pool's requirements and labels into the requirements of each claim that it makes. */
function provePoolsFitClaims(
  config: Config,
  sites: readonly DecidedSite[],
): Pick<KeyProofs, "poolsFitClaims" | "diagnostics"> {
  const ofKind = (kind: string): (DecidedSite & { allowed: Language | undefined })[] =>
    sites.filter(({ site }) => site.crd.spec.names.kind === kind).map((one) => ({ ...one, allowed: allowedAt(one) }));
  const claims = ofKind("NodeClaim");
  const pools = claims.length > 0 ? ofKind("NodePool") : [];
  const outcomes = pools.flatMap((pool) =>
    claims
      .filter(({ site }) => site.crd.spec.group === pool.site.crd.spec.group)
      .map((claim) => {
        const stranded = claim.allowed && pool.allowed?.minus(claim.allowed);
        const key = stranded && exampleKey(stranded);
        return { holds: stranded?.isEmpty(), errors: key === undefined ? [] : [strandedKey(config, pool, claim, key)] };
      }),
  );
  return {
    poolsFitClaims: outcomes.length > 0 ? outcomes.every(({ holds }) => holds) : undefined,
    diagnostics: outcomes.flatMap(({ errors }) => errors),
  };
}

/** Decides for every string whether the label rules say what the config says. */
export function proveAllKeys(config: Config, sites: readonly LabelSite[]): KeyProofs {
  const decided = sites.map((site) => ({
    site,
    rules: site.demands.map((demand) => ({ demand, accepted: acceptedBy(demand.rule?.rule ?? "true", site.shape) })),
  }));
  const errors = decided.flatMap(({ site, rules }) =>
    rules.map(({ demand, accepted }) => ruleError(config, site, demand, accepted)),
  );
  const { poolsFitClaims, diagnostics } = provePoolsFitClaims(config, decided);
  return {
    proved: errors.filter((found) => found.length === 0).length,
    refuted: errors.flat().filter(({ severity }) => severity === "error").length,
    tested: errors.flat().filter(({ severity }) => severity === "warning").length,
    poolsFitClaims,
    diagnostics: [...errors.flat(), ...diagnostics],
  };
}
