import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonObject, jsonEquals, stringAt } from "../common/json.ts";
import { type OwnedRule, ownedRuleKey } from "../config/lock.ts";
import { configError } from "../config/reader.ts";
import { canonicalCel, ruleIdentity } from "../config/rule-identity.ts";
import type { InjectedRule, SchemaSite } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { documentPathOf, formatPath } from "../schema/path.ts";
import type { ValidationRule } from "../schema/types.ts";
import { schemaNodes, versionSchemas } from "../schema/walk.ts";
import type { Draft } from "./draft.ts";
import type { WantedRule } from "./label-rules.ts";

const RULES = "x-kubernetes-validations";

function hasCel(rule: Json | undefined, text: string): boolean {
  const own = stringAt(rule, ["rule"]) ?? "";
  return own === text || canonicalCel(own) === canonicalCel(text);
}

function hasOptions(rule: Json | undefined, wanted: ValidationRule): boolean {
  const options = ({ reason, fieldPath, optionalOldSelf, messageExpression }: Partial<ValidationRule>): unknown[] => [
    reason ?? "FieldValueInvalid",
    fieldPath ?? "",
    optionalOldSelf ?? false,
    messageExpression ? canonicalCel(String(messageExpression)) : "",
  ];
  return isObject(rule) && jsonEquals(options(rule), options(wanted));
}

/** Brings the rules of one CRD to what the config asks, and overwrites none that is not its to overwrite. */
export class RuleKeeper {
  readonly injected: InjectedRule[] = [];
  /** What the next lock should list, if the CRD is patched in place. */
  readonly kept: OwnedRule[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly #config: Config;
  readonly #draft: Draft;
  readonly #owned: ReadonlySet<string>;
  readonly #asked = new Map<string, WantedRule>();
  readonly #identities = new Map<Json, string>();

  constructor(config: Config, draft: Draft, owned: readonly OwnedRule[]) {
    this.#config = config;
    this.#draft = draft;
    this.#owned = new Set(owned.filter(({ crd }) => crd === draft.value.metadata.name).map(ownedRuleKey));
  }

  keep(place: SchemaSite, wanted: WantedRule): void {
    const entry = this.#lockEntry(place, ruleIdentity(wanted.rule));
    const list = (place.schema[RULES] ?? []) as unknown as Json[];
    if (!Array.isArray(list)) {
      this.#fail("bad-target", place, wanted, `its ${RULES} is no list`);
    } else if (this.#isFirstAsk(place, wanted, ownedRuleKey(entry))) {
      this.#draft.set(place.schema as JsonObject, RULES, list);
      const rule = this.#reconcile(place, list, wanted, entry);
      if (rule) this.injected.push({ ...place, rule: rule as unknown as ValidationRule, origin: wanted.origin });
    }
  }

  /** Removes the rules that the lock lists and that `keep` was not asked for. */
  dropStale(): void {
    if (this.#owned.size === 0) return;
    for (const { version, root } of versionSchemas(this.#draft.value)) {
      for (const { schema, path } of schemaNodes(root)) {
        const list = schema[RULES] as unknown as Json[] | undefined;
        if (!Array.isArray(list) || list.length === 0) continue;
        for (const [index, rule] of [...list.entries()].reverse()) {
          const key = ownedRuleKey(this.#lockEntry({ version: version.name, path }, this.#identityOf(rule)));
          if (this.#owned.has(key) && !this.#asked.has(key)) this.#draft.removeItem(list, index);
        }
        if (list.length === 0) delete schema[RULES];
      }
    }
  }

  #identityOf(rule: Json): string {
    const identity = this.#identities.get(rule) ?? ruleIdentity(rule);
    this.#identities.set(rule, identity);
    return identity;
  }

  #lockEntry({ version, path }: Pick<SchemaSite, "version" | "path">, knownBy: string): OwnedRule {
    return { crd: this.#draft.value.metadata.name, version, path: formatPath(path), knownBy };
  }

  #describe({ version, path }: SchemaSite): string {
    return `${this.#draft.kind} ${version} at ${formatPath(path)}`;
  }

  #fail(code: Code, place: SchemaSite, { origin }: WantedRule, problem: string, hint?: string): void {
    this.diagnostics.push(
      configError(this.#config, code, origin.entry.at, `${this.#describe(place)}: ${problem}`, hint),
    );
  }

  #isFirstAsk(place: SchemaSite, wanted: WantedRule, key: string): boolean {
    const earlier = this.#asked.get(key);
    if (!earlier) this.#asked.set(key, wanted);
    else if (!jsonEquals(earlier.rule, wanted.rule)) {
      const { line } = this.#config.locate(earlier.origin.entry.at);
      const problem = `the entry on line ${line} already gives a rule known by "${ruleIdentity(wanted.rule)}"`;
      this.#fail("rule-conflict", place, wanted, problem, "Give each rule of a node a message of its own.");
    }
    return !earlier;
  }

  /** Returns the rule of the list that now stands for the wanted one. */
  #reconcile(place: SchemaSite, list: Json[], wanted: WantedRule, entry: OwnedRule): Json | undefined {
    const namesakes = list.filter((rule) => this.#identityOf(rule) === entry.knownBy);
    const twins = namesakes.filter((rule) => hasCel(rule, wanted.rule.rule));
    const mayReplace = wanted.origin.entry.replace || this.#owned.has(ownedRuleKey(entry));
    const [twin] = twins;
    if (twin !== undefined && hasOptions(twin, wanted.rule)) {
      // To own it among others of its message would be to own those too.
      if (twins.length === namesakes.length) this.kept.push(entry);
      return twin;
    }
    if (namesakes.length > 0 && !mayReplace) {
      this.#reportClash(place, list.indexOf(twin ?? (namesakes[0] as Json)), wanted, twin !== undefined);
      return twin;
    }
    const rule = { ...wanted.rule, rule: stringAt(twin, ["rule"]) ?? wanted.rule.rule };
    const position = namesakes.length > 0 ? list.indexOf(namesakes[0] as Json) : list.length;
    for (const old of namesakes) this.#draft.removeItem(list, list.indexOf(old));
    this.#draft.insert(list, position, rule, wanted.origin.entry.at);
    this.kept.push(entry);
    return rule;
  }

  #reportClash(place: SchemaSite, index: number, wanted: WantedRule, hasSameCel: boolean): void {
    const { file, line } = this.#draft.locate([...documentPathOf(place.versionIndex, place.path), RULES, index]);
    const hint = "To overwrite the CRD's rule, add `replace: true` to this entry.";
    if (hasSameCel) {
      const message = `${this.#describe(place)}: ${file}:${line} has this rule with other options, and stays as it is`;
      this.diagnostics.push(warning("rule-options", message, { ...this.#config.locate(wanted.origin.entry.at), hint }));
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
