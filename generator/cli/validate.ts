import { type Command, Option } from "commander";
import type { ValidateRequest } from "../commands/validate/index.ts";
import { nodeHost } from "../node/host.ts";
import { collect, configOption, kubernetesOption, newCommand, type Present } from "./command.ts";
import { type FailOnOptions, failOnOption } from "./fail-on.ts";

export function validateCommand(present: Present): Command {
  const apply = new Option("--apply <mode>", "judge a server-side or client-side apply, not a create or replace");
  const placeholders = new Option(
    "--placeholders <mode>",
    "judge ${NAME} as text (the default), fill it in from the environment as Flux does, or take it for any value",
  );
  return newCommand("validate", "give the API server's verdict on manifests, offline", [
    "crdsmith validate manifests/",
    "helm template ./chart | crdsmith validate --crds out/crds -",
    "crdsmith validate --crds origin/main:out/crds --old live.yaml --apply server nodepool.yaml",
  ])
    .argument("<file...>", "files, folders or globs of manifests; - is standard input")
    .option(
      "--crds <path>",
      "a file, folder or glob of CRDs, or REV:PATH in git; may be repeated (default: the config's, and those among the files)",
      collect,
    )
    .option(
      "--policies <path>",
      "ValidatingAdmissionPolicies that the cluster has, with their bindings, parameters and Namespaces; may be repeated",
      collect,
    )
    .option("--require-crds", "fail on a custom resource that has no CRD (the default)")
    .option("--no-require-crds", "skip a custom resource that has no CRD")
    .option("--exclude <glob>", "files or folders to leave out, from the working folder; may be repeated", collect)
    .option(
      "--old <path>",
      "stored objects, also as REV:PATH: a manifest with the same kind and name is judged as an update; may be repeated",
      collect,
    )
    .addOption(apply.choices(["server", "client"]))
    .option("--field-manager <name>", "with --apply server, the client among the writers of the old objects")
    .addOption(new Option("--subresource <name>", "judge the updates as writes to a subresource").choices(["status"]))
    .addOption(placeholders.choices(["text", "env", "unknown"]))
    .addOption(failOnOption())
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((patterns: string[], request: ValidateRequest & FailOnOptions, command: Command) =>
      present(command, async () => {
        const [{ validate }, { summaryOf }] = await Promise.all([
          import("../commands/validate/index.ts"),
          import("../commands/validate/summary.ts"),
        ]);
        const result = await validate(nodeHost, patterns, request);
        const { diagnostics, files, counts, skipped, skippedFiles, unappliedConfig, policiesNotRun } = result;
        const data = {
          summary: counts,
          skipped,
          skippedFiles,
          unappliedConfig,
          ...(policiesNotRun.length > 0 && { policiesNotRun }),
        };
        return { diagnostics, files, summary: summaryOf(result), data, failOn: request.failOn };
      }),
    );
}
