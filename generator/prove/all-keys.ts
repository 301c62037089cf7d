import { Language } from "../analysis/automata/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../schema/path.ts";
import { whyNeverRun } from "../schema/typed.ts";
import { schemaOfVersion } from "../schema/walk.ts";
import { exampleKey, rememberingAcceptedBy } from "./key-languages.ts";
import { type Demand, describeEntry, type Generated, type LabelSite, labelSites } from "./label-sites.ts";
import { provePoolsFitClaims } from "./pools-and-claims.ts";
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

/** Nothing if the rule is right for every key. */
function ruleError(config: Config, site: LabelSite, demand: Demand, accepted: Language | undefined): Diagnostic[] {
  const meant = meantBy(demand.entry, site.crd.spec.names.kind);
  const difference = accepted && [accepted.minus(meant), meant.minus(accepted)].find((keys) => !keys.isEmpty());
  if (accepted && !difference) return [];
  const subject = `at ${describePlace(site)}, the rule for ${describeEntry(demand.entry)}`;
  const details = { ...config.locate(demand.entry.at), field: formatPath(site.path) };
  const key = difference && exampleKey(difference);
  if (key === undefined) {
    const reason = accepted
      ? "too large to compare with the config"
      : "in a form that cannot be compared with the config";
    return [warning("not-proved", `${subject} is ${reason}, so it is tested but not proved`, details)];
  }
  const [does, should] = accepted?.has(key) ? ["allows", "refuses"] : ["refuses", "allows"];
  return [error("all-keys", `${subject} ${does} ${JSON.stringify(key)}, which the config ${should}`, details)];
}

/** Decides for every string whether the label rules say what the config says. */
export function proveKeys(generated: Generated): KeyProofs {
  const { config } = generated;
  const all = labelSites(generated);
  const accepts = rememberingAcceptedBy();
  // The derived cases have warned of rules that are never run. They count as wrong, since they refuse nothing.
  const sites = all.filter(({ crd, versionIndex, path }) => !whyNeverRun(schemaOfVersion(crd, versionIndex), path));
  const errors = sites.flatMap((site) =>
    site.demands.map((demand) => ruleError(config, site, demand, accepts(demand.rule?.rule ?? "true", site.shape))),
  );
  const neverRun = all.flatMap(({ demands }) => demands).length - errors.length;
  const { poolsFitClaims, diagnostics } = provePoolsFitClaims(generated, accepts);
  return {
    proved: errors.filter((found) => found.length === 0).length,
    refuted: neverRun + errors.flat().filter(({ severity }) => severity === "error").length,
    tested: errors.flat().filter(({ severity }) => severity === "warning").length,
    poolsFitClaims,
    diagnostics: [...errors.flat(), ...diagnostics],
  };
}

export function proveAllKeys(config: Config, sites: readonly LabelSite[]): KeyProofs {
  const injected = sites.flatMap((site) =>
    site.demands.flatMap(({ rule }) => (rule ? { ...site, rule, origin: site.origins.get(rule) as never } : [])),
  );
  return proveKeys({ config, crds: [...new Set(sites.map(({ crd }) => crd))], injected });
}
