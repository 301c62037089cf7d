import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, error } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { isObject, type Json, type JsonObject, jsonEquals, stringAt } from "../common/json.ts";
import { topicOf } from "../config/ignore.ts";
import { ruleKey } from "../config/lock.ts";
import { configError } from "../config/reader.ts";
import { canonicalCel, ruleIdentity, ruleOptions } from "../config/rule-identity.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { documentPathOf } from "../crd/path.ts";
import { describeSite, type SchemaSite } from "../crd/sites.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { Draft } from "./draft.ts";
import { type InPlace, ruleEditAt } from "./in-place.ts";
import type { WantedRule } from "./label-rules.ts";

const RULES = "x-kubernetes-validations";

/** A rule that the config wants on a node. */
export interface Request extends WantedRule {
  site: SchemaSite;
}

/** Named rules that point at different fields, or come from one entry, can be told apart without their message. */
function mayShareMessage(a: WantedRule, b: WantedRule): boolean {
  const areNamed = a.origin.kind === "named" && b.origin.kind === "named";
  return areNamed && (a.origin.entry === b.origin.entry || a.rule.fieldPath !== b.rule.fieldPath);
}

function hasOptions(rule: Json | undefined, wanted: ValidationRule): boolean {
  return isObject(rule) && jsonEquals(ruleOptions(rule), ruleOptions(wanted));
}

/** Brings the rules of one CRD to what the config asks, and overwrites none that is not its to overwrite. */
export class RuleKeeper {
  readonly injected: InjectedRule[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly #config: Config;
  readonly #draft: Draft;
  readonly #inPlace: InPlace | undefined;
  /** The rules of each list as they were found, by what they are known by. */
  readonly #found = new Map<Json[], Map<string, Json[]>>();

  constructor(config: Config, draft: Draft, inPlace: InPlace | undefined) {
    this.#config = config;
    this.#draft = draft;
    this.#inPlace = inPlace;
  }

  keep(requests: readonly Request[]): void {
    const asked = groupBy(requests, ({ site, rule }) => ruleKey(ruleEditAt(site, rule)));
    for (const namesakes of asked.values()) this.#keepNamesakes(namesakes);
  }

  #keepNamesakes(requests: readonly Request[]): void {
    const first = requests[0] as Request;
    const { site } = first;
    const list = (site.schema[RULES] ?? []) as unknown as Json[];
    if (!Array.isArray(list)) {
      this.#fail("bad-target", site, first, `its ${RULES} is no list`);
      return;
    }
    this.#draft.set(site.schema as JsonObject, RULES, list);
    const wanted = this.#distinct(requests);
    const standing = this.#reconcile(list, wanted);
    const byText = new Map(wanted.map(({ rule }, index) => [rule.rule, standing[index]]));
    // A named entry is checked against all of its rules, also those that another entry gave first.
    for (const { rule: asked, origin } of first.origin.kind === "named" ? requests : wanted) {
      const rule = byText.get(asked.rule);
      if (rule) this.injected.push({ ...site, rule: rule as unknown as ValidationRule, origin });
    }
  }

  #fail(code: Code, place: SchemaSite, { origin }: WantedRule, problem: string, hint?: string): void {
    this.diagnostics.push(configError(this.#config, code, origin.entry.at, `${describeSite(place)}: ${problem}`, hint));
  }

  #distinct(requests: readonly Request[]): Request[] {
    const wanted: Request[] = [];
    for (const request of requests) {
      if (wanted.some(({ rule }) => rule.rule === request.rule.rule && jsonEquals(rule, request.rule))) continue;
      const rival = wanted.find((earlier) => !mayShareMessage(earlier, request));
      if (!rival) wanted.push(request);
      else {
        const { line } = this.#config.locate(rival.origin.entry.at);
        const problem = `the entry on line ${line} already gives a rule known by "${ruleIdentity(request.rule)}"`;
        this.#fail("rule-conflict", request.site, request, problem, "Give each rule of a node a message of its own.");
      }
    }
    return wanted;
  }

  /** For each of some rules of one message, the rule of the list that now stands for it. */
  #reconcile(list: Json[], wanted: readonly Request[]): (Json | undefined)[] {
    const first = wanted[0] as Request;
    const found = this.#found.get(list) ?? groupBy(list, ruleIdentity);
    this.#found.set(list, found);
    const namesakes = found.get(ruleIdentity(first.rule)) ?? [];
    const byText = groupBy(namesakes, (rule) => canonicalCel(stringAt(rule, ["rule"]) ?? ""));
    const alike = wanted.map(({ rule }) => (namesakes.length > 0 && byText.get(canonicalCel(rule.rule))) || []);
    const twins = alike.map(([twin]) => twin);
    const isOwned = this.#inPlace?.mayReplace(first.site, first.rule) ?? false;
    const hasOthers = alike.flat().length < namesakes.length;
    const changed = wanted.findIndex(({ rule }, index) => !hasOptions(twins[index], rule));
    // Beside a named rule of ours, others of its message are what is left of its earlier form.
    if (changed < 0 && !(hasOthers && isOwned && first.origin.kind === "named")) return twins;
    if (namesakes.length > 0 && !isOwned && !wanted.some(({ origin }) => origin.entry.replace)) {
      const twin = twins[changed];
      const index = list.indexOf(twin ?? (namesakes[0] as Json));
      this.#reportClash(first.site, index, wanted[changed] as Request, twin !== undefined);
      return twins;
    }
    const position = namesakes.length > 0 ? list.indexOf(namesakes[0] as Json) : list.length;
    for (const old of namesakes) this.#draft.removeItem(list, list.indexOf(old));
    return wanted.map(({ rule, origin }, index) => {
      const written = { ...rule, rule: stringAt(twins[index], ["rule"]) ?? rule.rule };
      this.#draft.insert(list, position + index, written, origin.entry.at);
      return written;
    });
  }

  #reportClash(place: SchemaSite, index: number, wanted: WantedRule, hasSameCel: boolean): void {
    const { file, line } = this.#draft.locate([...documentPathOf(place.version.index, place.path), RULES, index]);
    const hint = "To overwrite the CRD's rule, add `replace: true` to this entry.";
    if (hasSameCel) {
      const message = `${describeSite(place)}: ${file}:${line} has this rule with other options, so the config's are not applied`;
      const about = [topicOf(place.crd, documentPathOf(place.version.index, place.path))];
      this.diagnostics.push(
        error("rule-options", message, { ...this.#config.locate(wanted.origin.entry.at), hint, about }),
      );
      return;
    }
    const problem = [
      `${file}:${line} has another rule known by ${JSON.stringify(ruleIdentity(wanted.rule))}`,
      `in the CRD:    ${place.schema[RULES]?.[index]?.rule}`,
      `in the config: ${wanted.rule.rule}`,
    ];
    this.#fail("rule-conflict", place, wanted, problem.join("\n"), hint);
  }
}
