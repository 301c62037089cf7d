import { Environment } from "@marcbachmann/cel-js";
import { RE2JS } from "re2js";
import { type Diagnostic, error } from "../common/diagnostic.ts";
import type { Json } from "../common/json.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import type { DerivedRun } from "./derived.ts";
import { describeEntry } from "./label-sites.ts";
import { describePlace } from "./wording.ts";

/** No list in a rule can be longer than this, given the server's limit on the length of an expression. */
const MAX_LIST_LENGTH = 100_000;

function createEngine(): Environment {
  const patterns = new Map<string, RE2JS>();
  const find = (text: string, pattern: string): string => {
    const compiled = patterns.get(pattern) ?? RE2JS.compile(pattern);
    patterns.set(pattern, compiled);
    const matcher = compiled.matcher(text);
    return (matcher.find() && matcher.group()) || "";
  };
  return new Environment({ limits: { maxListElements: MAX_LIST_LENGTH } })
    .registerVariable("self", "dyn")
    .registerFunction("string.find(string): string", find);
}

function otherOpinion(engine: Environment, source: string): (value: Json) => string {
  let program: ReturnType<Environment["parse"]> | undefined;
  return (value) => {
    try {
      program ??= engine.parse(source);
      // It takes a plain object for a map only if no key is named `constructor`.
      const self = typeof value === "string" ? value : new Map(Object.entries(value as object));
      return program({ self }) === true ? "passed" : "failed";
    } catch (thrown) {
      return `errored (${String((thrown as Error).message).split("\n", 1)[0]})`;
    }
  };
}

/** Runs each label rule on its derived cases with an independent CEL engine, and compares the answers with ours. */
export function askSecondEngine(
  config: Config,
  runs: readonly DerivedRun[],
): { evaluations: number; diagnostics: Diagnostic[] } {
  const engine = createEngine();
  const diagnostics: Diagnostic[] = [];
  let evaluations = 0;
  for (const { site, trials } of runs) {
    for (const { demand, results } of trials) {
      const { entry, rule } = demand;
      if (!rule) continue;
      const theirs = otherOpinion(engine, rule.rule);
      const [disputed, ours] = [...results].find(([{ value }, result]) => !theirs(value).startsWith(result)) ?? [];
      evaluations += results.size;
      if (!disputed) continue;
      const message =
        `at ${describePlace(site)}, the rule for ${describeEntry(entry)} ${ours} on ` +
        `${JSON.stringify(disputed.key)} in crdsmith, but ${theirs(disputed.value)} in @marcbachmann/cel-js`;
      diagnostics.push(
        error("engines-disagree", message, { ...config.locate(entry.at), field: formatPath(site.path) }),
      );
    }
  }
  return { evaluations, diagnostics };
}
