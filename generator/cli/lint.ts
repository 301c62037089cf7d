import type { Command } from "commander";
import type { LintRequest, LintResult } from "../commands/lint/index.ts";
import { counted } from "../common/wording.ts";
import { nodeHost } from "../node/host.ts";
import { collect, configOption, kubernetesOption, newCommand, type Present } from "./command.ts";
import { type FailOnOptions, failOnOption } from "./fail-on.ts";

function summaryOf({ diagnostics, kubernetes, crds, policies, skipped }: LintResult): string {
  const count = (severity: string): string =>
    counted(diagnostics.filter((one) => one.severity === severity && !one.brief?.isImplied).length, severity);
  const rest = skipped > 0 ? `; ${counted(skipped, "other document")} skipped` : "";
  const also = policies > 0 ? ` and ${counted(policies, "policy", "policies")}` : "";
  return `${counted(crds, "CRD")}${also} for Kubernetes ${kubernetes}: ${count("error")}, ${count("warning")}${rest}`;
}

export function lintCommand(present: Present): Command {
  return newCommand("lint", "say whether CRDs will install, and what in them is suspect", [
    "crdsmith lint --kubernetes 1.30 out/crds",
    "crdsmith lint --costs out/crds",
  ])
    .argument("<path...>", "files, folders or globs of CRDs and policies, or REV:PATH in git; - is standard input")
    .option("--costs", "list the costliest rules, and each version's share of its cost budget")
    .option(
      "--policies <path>",
      "ValidatingAdmissionPolicies to check, and to run on the CRDs; may be repeated",
      collect,
    )
    .addOption(failOnOption())
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((patterns: string[], options: LintRequest & FailOnOptions, command: Command) =>
      present(command, async () => {
        const [{ lint }, { costTable }] = await Promise.all([
          import("../commands/lint/index.ts"),
          import("../lint/cost/table.ts"),
        ]);
        const result = await lint(nodeHost, patterns, options);
        const { diagnostics, files, costs } = result;
        const dearestFirst = costs?.flatMap(({ rules }) => rules).sort((a, b) => Number(b.total - a.total));
        return {
          diagnostics,
          files,
          summary: summaryOf(result),
          failOn: options.failOn,
          text: costs && costTable(costs),
          data: { costs: dearestFirst },
        };
      }),
    );
}
