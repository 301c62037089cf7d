import type { Command } from "commander";
import type { InitOptions } from "../commands/init/index.ts";
import { counted } from "../common/wording.ts";
import { nodeHost } from "../node/host.ts";
import { collect, newCommand, type Present } from "./command.ts";

export function initCommand(present: Present): Command {
  return newCommand("init", "write the config that reproduces CRDs which scripts have patched", [
    "crdsmith init pkg/apis/crds",
    "crdsmith init config/crd/bases charts/app/templates",
    "crdsmith init --base upstream/crds pkg/apis/crds",
  ])
    .argument("<path...>", "files, folders or globs of the patched CRDs, and of a chart's templates of them")
    .option(
      "--base <path>",
      "the same CRDs before patching, also as REV:PATH in git, whose own rules are left out; may be repeated",
      collect,
    )
    .option("--config <file>", "the config to write (default: crdsmith.yaml)")
    .action((patterns: string[], options: InitOptions, command: Command) =>
      present(command, async () => {
        const { init } = await import("../commands/init/index.ts");
        const { file, written, diagnostics } = await init(nodeHost, patterns, options);
        const { domains = [], deniedLabels = [], rules = [], patches = [] } = written;
        const contents = [
          counted(domains.length, "domain"),
          counted(deniedLabels.length, "denied label"),
          counted(rules.length, "rule"),
          counted(patches.length, "patch", "patches"),
        ];
        const next = diagnostics.some(({ code }) => code === "needs-force") ? "generate --force" : "generate";
        return { diagnostics, summary: `Wrote ${file}: ${contents.join(", ")}. Next, run \`crdsmith ${next}\`.` };
      }),
    );
}
