import { type Command, Option } from "commander";
import type { ValidateRequest } from "../commands/validate.ts";
import { nodeHost } from "../node/host.ts";
import { collect, configOption, kubernetesOption, newCommand, type Present } from "./command.ts";

export function validateCommand(present: Present): Command {
  return newCommand("validate", "give the API server's verdict on manifests, offline", [
    "crdsmith validate --crds out/crds manifests/",
    "helm template ./chart | crdsmith validate --crds out/crds -",
    "crdsmith validate --crds out/crds --old live.yaml nodepool.yaml",
  ])
    .argument("<file...>", "files, folders or globs of manifests; - is standard input")
    .requiredOption("--crds <path>", "a file, folder or glob of CRDs; may be repeated", collect)
    .option("--old <path>", "the stored objects, which make their namesakes updates; may be repeated", collect)
    .addOption(new Option("--subresource <name>", "judge the updates as writes to a subresource").choices(["status"]))
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((patterns: string[], request: ValidateRequest, command: Command) =>
      present(command, async () => {
        const { validate } = await import("../commands/validate.ts");
        const { diagnostics, files, counts } = await validate(nodeHost, patterns, request);
        const summary = `${counts.valid} valid, ${counts.invalid} invalid, ${counts.skipped} skipped`;
        return { diagnostics, files, summary, data: { summary: counts } };
      }),
    );
}
