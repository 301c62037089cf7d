import type { Command } from "commander";
import type { EvalRequest } from "../commands/eval/index.ts";
import { nodeHost } from "../node/host.ts";
import { collect, configOption, kubernetesOption, newCommand, type Present } from "./command.ts";

export function evalCommand(present: Present): Command {
  return newCommand("eval", "try a CEL expression: its type, its cost, and its value for each manifest", [
    "crdsmith eval --crds crds --kind Widget --path spec 'self.min <= self.max' widget.yaml",
    "crdsmith eval --kind Widget --path spec.id --old live.yaml 'self == oldSelf' widget.yaml",
  ])
    .argument("<expression>", "CEL, in which self is the value at the path")
    .argument("[file...]", "files, folders or globs of manifests; - is standard input")
    .option(
      "--crds <path>",
      "a file, folder or glob of CRDs, or REV:PATH in git; may be repeated (default: the config's)",
      collect,
    )
    .requiredOption("--kind <kind>", "the kind of CRD, as Kind or Kind.group")
    .option("--path <path>", "where the rule would stand, such as spec.ports[] (default: the root)")
    .option("--old <path>", "the stored objects, which give oldSelf, also as REV:PATH; may be repeated", collect)
    .option("--optional-old-self", "make oldSelf an optional, as a rule's optionalOldSelf does")
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((expression: string, patterns: string[], request: EvalRequest, command: Command) =>
      present(command, async () => {
        const [{ evaluate }, { evalText }] = await Promise.all([
          import("../commands/eval/index.ts"),
          import("../commands/eval/text.ts"),
        ]);
        const result = await evaluate(nodeHost, expression, patterns, request);
        const { diagnostics, estimate, results } = result;
        return { diagnostics, text: evalText(result), data: { ...estimate, results } };
      }),
    );
}
