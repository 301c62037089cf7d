import { type Command, InvalidArgumentError } from "commander";
import { displayName } from "../commands/paths.ts";
import type { TestOptions, TestResults } from "../commands/test.ts";
import { counted } from "../common/wording.ts";
import { nodeHost } from "../node/host.ts";
import { describePercentage } from "../prove/coverage.ts";
import type { Report } from "../report/report.ts";
import { configOption, newCommand, type Present } from "./command.ts";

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

function summarize({ cases, coverage, keys, mutants, secondEngine, types, cluster }: TestResults): string {
  const { rules, passed, failed, both } = coverage;
  const seen = `${passed} seen to pass, ${failed} to fail, ${both} both`;
  const typed = types.checked === undefined ? "skipped" : `${counted(types.checked, "object")} checked`;
  return [
    `Cases: ${cases}.`,
    `Coverage: ${describePercentage(coverage)} of ${counted(rules, "rule")} (${seen}).`,
    `All keys: ${describeKeys(keys)}.`,
    `Mutants: ${mutants.noticed} noticed, ${mutants.survived} survived.`,
    `Second engine: ${counted(secondEngine.evaluations, "evaluation")} compared.`,
    `Types: ${typed}.`,
    cluster && `Cluster: ${cluster.agreed} agreed, ${cluster.disagreed} disagreed, ${cluster.notChecked} not checked.`,
  ]
    .filter(Boolean)
    .join("\n");
}

async function run(options: TestOptions): Promise<Report> {
  const { testProject } = await import("../commands/test.ts");
  const { diagnostics, results } = await testProject(nodeHost, options);
  if (!results) return { diagnostics, summary: "nothing was tested" };
  const { rules, passed, failed } = results.coverage;
  const { diagnostics: _keys, ...keys } = results.keys;
  const { diagnostics: _mutants, ...mutants } = results.mutants;
  const { diagnostics: _cluster, ...cluster } = results.cluster ?? {};
  return {
    diagnostics,
    summary: summarize(results),
    files: results.files.map((path) => displayName(nodeHost, path)),
    data: { coverage: { rules, passed, failed }, keys, mutants, cluster: results.cluster && cluster },
  };
}

export function testCommand(present: Present): Command {
  return newCommand("test", "prove the rules: coverage, all keys, mutants and second opinions", [
    "crdsmith test --min-coverage 100",
    "crdsmith test --kubeconfig ~/.kube/config --lcov coverage/rules.info",
  ])
    .addOption(configOption())
    .option("--min-coverage <percent>", "the share of rules that fixtures must make both pass and fail", percentage)
    .option("--kubeconfig <file>", "also replay the creates as dry runs on the cluster of its current context")
    .option("--lcov <file>", "write the coverage there, as LCOV")
    .action((options: TestOptions, command: Command) => present(command, () => run(options)));
}
