import { type Command, InvalidArgumentError } from "commander";
import type { TestOptions, TestResults } from "../commands/test/index.ts";
import type { Diagnostic } from "../common/diagnostic.ts";
import { counted } from "../common/wording.ts";
import { nodeHost } from "../node/host.ts";
import { describePercentage } from "../prove/coverage.ts";
import { oneLine } from "../report/escape.ts";
import type { Report } from "../report/report.ts";
import { displayName } from "../workspace/paths.ts";
import { configOption, type Format, newCommand, type Present } from "./command.ts";
import { type FailOnOptions, failOnOption } from "./fail-on.ts";

type Options = TestOptions & FailOnOptions & { format: Format };

const UNCOVERED_SHOWN = 10;

function percentage(text: string): number {
  const value = /^\d+(?:\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (value <= 100) return value;
  throw new InvalidArgumentError("It must be a percentage from 0 to 100.");
}

function describeKeys({ proved, refuted, tested, poolsFitClaims }: TestResults["keys"]): string {
  return [
    `${counted(proved, "label rule")} proved`,
    refuted > 0 && `${refuted} wrong`,
    tested > 0 && `${tested} only tested`,
    poolsFitClaims !== undefined && `NodePool's keys ${poolsFitClaims ? "" : "not "}proved to fit NodeClaim`,
  ]
    .filter(Boolean)
    .join(", ");
}

function summarize(
  { cases, coverage, keys, mutants, secondEngine, types, cluster }: TestResults,
  { keywords }: Options,
): string {
  const { rules, passed, failed, both } = coverage;
  const seen = `${passed} seen to pass, ${failed} to fail, ${both} both`;
  const typed = types.checked === undefined ? "skipped" : `${counted(types.checked, "object")} checked`;
  return [
    `Cases: ${cases}.`,
    `Coverage: ${describePercentage(coverage)} of ${keywords ? `${rules} rules and keywords` : counted(rules, "rule")} (${seen}).`,
    `All keys: ${describeKeys(keys)}.`,
    `Mutants: ${mutants.noticed} noticed, ${mutants.survived} survived.`,
    `Second engine: ${counted(secondEngine.evaluations, "evaluation")} compared.`,
    `Types: ${typed}.`,
    cluster && `Cluster: ${cluster.agreed} agreed, ${cluster.disagreed} disagreed, ${cluster.notChecked} not checked.`,
    cluster?.notSent &&
      `Not sent to the cluster, since only creates are: ${counted(cluster.notSent, "request")} of updates, applies and steps.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function nextStep({ coverage, mutants, suggested }: TestResults, diagnostics: readonly Diagnostic[]): string {
  if (suggested?.file) {
    const reach = `Wrote ${counted(suggested.cases, "case")} to ${oneLine(suggested.file)}, for a coverage of ${describePercentage(suggested.coverage)}.`;
    return `${reach}\nNext: read them${suggested.isListed ? "" : ", and add the file to the config's `fixtures`"}.`;
  }
  const isCovered = coverage.both === coverage.rules;
  if (suggested)
    return isCovered && mutants.survived === 0
      ? "No case is needed, so no file was written."
      : "Next: write cases for the rules above by hand; none was found.";
  if (diagnostics.some(({ severity, code }) => severity === "error" && code !== "min-coverage"))
    return "Next: correct the errors above.";
  if (!isCovered) return "Next: `crdsmith test --suggest FILE` writes cases for the uncovered rules.";
  return mutants.survived > 0 ? "Next: `crdsmith test --suggest FILE` writes cases for the surviving mutants." : "";
}

/** A long list of uncovered rules would bury the rest, so the text names the first few. */
function shortened(diagnostics: readonly Diagnostic[]): { diagnostics: readonly Diagnostic[]; note: string } {
  const [rules = [], mutants = []] = ["uncovered-rule", "surviving-mutant"].map((wanted) =>
    diagnostics.filter(({ code }) => code === wanted).slice(UNCOVERED_SHOWN),
  );
  const hidden = new Set([...rules, ...mutants]);
  const parts = [
    rules.length > 0 && counted(rules.length, "more uncovered rule"),
    mutants.length > 0 && `${mutants.length} more with surviving mutants`,
  ];
  const note = hidden.size > 0 ? `${parts.filter(Boolean).join(", and ")}; \`--format json\` lists them all.\n` : "";
  return { diagnostics: diagnostics.filter((one) => !hidden.has(one)), note };
}

async function run(options: Options): Promise<Report> {
  const { testProject } = await import("../commands/test/index.ts");
  const { diagnostics, results } = await testProject(nodeHost, options);
  if (!results) return { diagnostics, summary: "nothing was tested" };
  const { rules, passed, failed } = results.coverage;
  const { diagnostics: _keys, ...keys } = results.keys;
  const { noticed, survived } = results.mutants;
  const { diagnostics: _cluster, ...cluster } = results.cluster ?? {};
  const { suggested } = results;
  const shown = options.format === "text" && !suggested ? shortened(diagnostics) : { diagnostics, note: "" };
  return {
    diagnostics: shown.diagnostics,
    failOn: options.failOn,
    summary: `${shown.note}${summarize(results, options)}\n${nextStep(results, diagnostics)}`.trimEnd(),
    files: results.files.map((path) => displayName(nodeHost, path)),
    data: {
      coverage: { rules, passed, failed },
      keys,
      mutants: { noticed, survived },
      cluster: results.cluster && cluster,
      suggested: suggested && { file: suggested.file, cases: suggested.cases, coverage: suggested.coverage },
    },
  };
}

export function testCommand(present: Present): Command {
  return newCommand("test", "check how well the fixtures cover the rules, and prove the label rules for every key", [
    "crdsmith test --min-coverage 100",
    "crdsmith test --suggest test/fixtures/suggested.yaml",
    "crdsmith test --kubeconfig ~/.kube/config --lcov coverage/rules.info",
  ])
    .addOption(configOption())
    .option("--min-coverage <percent>", "the share of rules that fixtures must make both pass and fail", percentage)
    .option("--keywords", "also count enums, patterns, bounds and required fields")
    .option("--kubeconfig <file>", "also replay the creates as dry runs on the cluster of its current context")
    .option("--suggest <file>", "write cases for the uncovered rules and surviving mutants to this new file")
    .option("--lcov <file>", "write the coverage there, as LCOV")
    .addOption(failOnOption())
    .action((options: Options, command: Command) => present(command, () => run(options)));
}
