import { type Command, Option } from "commander";
import type { DiffRequest, DiffResult } from "../commands/diff/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { BrokenObject, LocatedChange } from "../diff/types.ts";
import { nodeHost } from "../node/host.ts";
import { outcomeOf, placeName, RATCHETED, summaryOf, witnessText } from "../report/changes.ts";
import { changesMarkdown } from "../report/changes-markdown.ts";
import { changesText } from "../report/changes-text.ts";
import type { Report } from "../report/report.ts";
import { collect, configOption, kubernetesOption, newCommand, type Present } from "./command.ts";

const FAILING = { unknown: ["breaking", "unknown"], breaking: ["breaking"], never: [] } as const;
type FailOn = keyof typeof FAILING;

function diagnosticOf(change: LocatedChange, failOn: FailOn): Diagnostic {
  const { crd, effect, message, location } = change;
  const report = FAILING[failOn].some((failing) => failing === effect) ? error : warning;
  const code = effect === "breaking" ? "breaking-change" : "unknown-change";
  return report(code, `${message} (${[crd, change.version].filter(Boolean).join(" ")})`, {
    ...location,
    field: placeName(change) || undefined,
    hint: change.witness ? `Accepted before, and ${outcomeOf(change)}\n${witnessText(change)}` : change.hint,
  });
}

function objectDiagnostic(broken: BrokenObject, failOn: FailOn): Diagnostic {
  const { object, location } = broken;
  const hint = broken.ratcheted && RATCHETED;
  return (failOn === "never" ? warning : error)("broken-object", outcomeOf(broken), { ...location, object, hint });
}

function reportOf(result: DiffResult, failOn: FailOn): Report {
  const { changes, objects, diagnostics, files } = result;
  const risky = changes.filter(({ effect, waived }) => effect !== "compatible" && !waived);
  return {
    diagnostics: [
      ...risky.map((change) => diagnosticOf(change, failOn)),
      ...(objects?.broken ?? []).map((broken) => objectDiagnostic(broken, failOn)),
      ...diagnostics,
    ],
    files,
    summary: summaryOf(result),
    data: {
      changes: changes.map(({ location: { file, line }, ...change }) => ({ ...change, file, line })),
      objects: objects?.broken.map(({ object, location: { file, line }, ...rest }) => ({
        ...object,
        file,
        line,
        ...rest,
      })),
    },
    replaces: { text: changesText(result), markdown: changesMarkdown(result) },
  };
}

export function diffCommand(present: Present): Command {
  const failOn = new Option("--fail-on <effect>", "exit with status 1 on this effect or worse");
  return newCommand("diff", "say what a change to CRDs does to their users", [
    "crdsmith diff origin/main:out/crds out/crds",
    "crdsmith diff --format markdown --fail-on breaking v1.2.0:crds crds",
    "kubectl get widgets -A -o yaml | crdsmith diff --objects - v1.2.0:crds crds",
  ])
    .argument("<old>", "a file, folder or glob of CRDs, or REV:PATH in git; - is standard input")
    .argument("<new>", "likewise")
    .option(
      "--objects <path>",
      "manifests or a live dump, also as REV:PATH: list those that the change breaks; may be repeated",
      collect,
    )
    .addOption(failOn.choices(Object.keys(FAILING)).default("unknown"))
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((old: string, next: string, options: DiffRequest & { failOn: FailOn }, command: Command) =>
      present(command, async () => {
        const { diff } = await import("../commands/diff/index.ts");
        return reportOf(await diff(nodeHost, old, next, options), options.failOn);
      }),
    );
}
