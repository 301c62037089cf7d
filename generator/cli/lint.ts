import type { Command } from "commander";
import type { CheckOptions } from "../commands/check-settings.ts";
import { counted } from "../common/wording.ts";
import { nodeHost } from "../node/host.ts";
import { configOption, kubernetesOption, newCommand, type Present } from "./command.ts";

export function lintCommand(present: Present): Command {
  return newCommand("lint", "say whether CRDs will install, and what in them is suspect", [
    "crdsmith lint --kubernetes 1.30 out/crds",
  ])
    .argument("<path...>", "files, folders or globs of CRDs; - is standard input")
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((patterns: string[], options: CheckOptions, command: Command) =>
      present(command, async () => {
        const { lint } = await import("../commands/lint.ts");
        const { diagnostics, files, kubernetes, crds, skipped } = await lint(nodeHost, patterns, options);
        const errors = diagnostics.filter(({ severity }) => severity === "error").length;
        const findings = `${counted(errors, "error")}, ${counted(diagnostics.length - errors, "warning")}`;
        const rest = skipped > 0 ? `; ${counted(skipped, "other document")} skipped` : "";
        return {
          diagnostics,
          files,
          summary: `${counted(crds, "CRD")} for Kubernetes ${kubernetes}: ${findings}${rest}`,
        };
      }),
    );
}
