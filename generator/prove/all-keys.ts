import { Language } from "../analysis/automata/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { jsonEquals } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import { aboutNode } from "../config/ignore.ts";
import { listedLabels } from "../config/labels.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import { whyNeverRun } from "../crd/sites.ts";
import { type acceptedBy, differenceOf, exampleKey, rememberingAcceptedBy, withoutKnownKeys } from "./key-languages.ts";
import { type Demand, describeEntry, type LabelSite, labelSites } from "./label-sites.ts";
import { inOutput, type Patched } from "./outputs.ts";
import { provePoolsFitClaims } from "./pools-and-claims.ts";
import type { Proof, Subject } from "./proof.ts";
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
function meantBy(entry: Demand["entry"], listed: readonly string[]): Language {
  if ("key" in entry) return Language.of(entry.key).complement();
  const optional = (language: Language): Language => language.union(Language.of(""));
  const slashless = Language.without("/");
  const lead = entry.match === "suffix" ? slashless : optional(slashless.followedBy(Language.of(".")));
  const restricted = lead.followedBy(Language.of(entry.name), optional(Language.of("/").followedBy(Language.all())));
  return restricted.minus(Language.of(...listed)).complement();
}

/** Nothing if the rule is right for every key. */
function ruleError(config: Config, site: LabelSite, demand: Demand, accepts: typeof acceptedBy): Diagnostic[] {
  const { entry } = demand;
  const source = demand.rule?.rule ?? "true";
  const listed = "key" in entry ? [] : listedLabels(entry, site.crd.spec.names.kind).map(({ key }) => key);
  // Keys that both sides list can make no difference, and they would be nearly all of the automata.
  const [shorter, shared] = withoutKnownKeys(source, site.shape, new Set(listed));
  const short = accepts(shorter, site.shape);
  const rest = listed.filter((key) => !shared.has(key));
  if (short && !differenceOf(short, meantBy(entry, rest))) return [];
  const accepted = accepts(source, site.shape);
  const difference = accepted && differenceOf(accepted, meantBy(entry, listed));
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

/** Whether pools fit claims in an output that has patches of its own, and the proved rules that it changes. */
function proveOutput(
  generated: Subject,
  { dir, offline, moved }: Patched,
  accepts: typeof acceptedBy,
  rightRules: ReadonlySet<Demand["rule"]>,
  known: readonly Diagnostic[],
): { isFitting: boolean; changed: Demand["rule"][]; diagnostics: Diagnostic[] } {
  const right = [...moved].filter(([{ rule }]) => rightRules.has(rule));
  const keptOf = ([{ rule }, there]: (typeof right)[number]): Demand["rule"][] =>
    there.map((one) => one.rule).filter((one) => one.rule === rule.rule);
  const patched = { ...generated, crds: offline.crds, injected: [...moved.values()].flat() };
  const fit = provePoolsFitClaims(patched, accepts, new Set(right.flatMap(keptOf)), offline.policed);
  const found = fit.diagnostics.filter(({ message }) => !known.some((one) => one.message === message));
  return {
    isFitting: fit.poolsFitClaims !== false,
    changed: right.filter((one) => one[1].length > keptOf(one).length).map(([{ rule }]) => rule),
    diagnostics: inOutput(dir, found, []),
  };
}

/** Decides for every string whether the label rules say what the config says. */
export function proveKeys(generated: Subject, proof: Pick<Proof, "offline" | "outputs" | "diagnostics">): KeyProofs {
  const { config } = generated;
  const all = labelSites(generated);
  const accepts = rememberingAcceptedBy();
  // The proof has told of the rules that never run and those that a history gets around. They count as wrong.
  const evaded = proof.diagnostics.filter(({ code }) => code === "rule-bypassed" || code === "rule-never-runs");
  const sites = all.filter(
    (site) => !whyNeverRun(site) && !evaded.some(({ about }) => jsonEquals(about, aboutNode(site))),
  );
  const rightRules = new Set<Demand["rule"]>();
  const errors = sites.flatMap((site) =>
    site.demands.map((demand) => {
      reportProgress(`Proving the rule for ${describeEntry(demand.entry)}`);
      const found = ruleError(config, site, demand, accepts);
      if (found.length === 0) rightRules.add(demand.rule);
      return found;
    }),
  );
  const idle = all.flatMap(({ demands }) => demands).length - errors.length;
  const { poolsFitClaims, diagnostics } = provePoolsFitClaims(generated, accepts, rightRules, proof.offline.policed);
  const outputs = proof.outputs.patched.map((one) => proveOutput(generated, one, accepts, rightRules, diagnostics));
  const changed = new Set(outputs.flatMap((one) => one.changed)).size;
  return {
    proved: errors.filter((found) => found.length === 0).length - changed,
    refuted: idle + errors.flat().filter(({ severity }) => severity === "error").length,
    tested: changed + errors.flat().filter(({ severity }) => severity === "warning").length,
    poolsFitClaims:
      poolsFitClaims &&
      outputs.every(({ isFitting }) => isFitting) &&
      !evaded.some(({ about }) => about?.[0]?.kind === "NodePool"),
    diagnostics: [...errors.flat(), ...diagnostics, ...outputs.flatMap((one) => one.diagnostics)],
  };
}
