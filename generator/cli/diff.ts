import { type Command, Option } from "commander";
import type { DiffRequest, DiffResult } from "../commands/diff/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { BrokenObject, LocatedChange } from "../diff/types.ts";
import { nodeHost } from "../node/host.ts";
import {
  BLOCKS_DELETION,
  FAILING,
  type FailOn,
  fateOf,
  notesOn,
  outcomeOf,
  placeName,
  riskOf,
  summaryOf,
} from "../report/changes.ts";
import { historyText } from "../report/changes-history.ts";
import { changesMarkdown } from "../report/changes-markdown.ts";
import { changesText } from "../report/changes-text.ts";
import type { Report } from "../report/report.ts";
import { collect, configOption, type Format, kubernetesOption, newCommand, type Present } from "./command.ts";

type DiffOptions = DiffRequest & { failOn: FailOn; format: Format };

function diagnosticOf(change: LocatedChange, failOn: FailOn): Diagnostic[] {
  const { crd, message, location } = change;
  const risk = riskOf(change);
  if (!risk || change.waived) return [];
  const report = FAILING[failOn].some((failing) => failing === risk) ? error : warning;
  const lines = [change.hint, outcomeOf(change), change.blocksDeletion && BLOCKS_DELETION, historyText(change.history)];
  return [
    report(`${risk}-change`, `${message} (${[crd, change.version].filter(Boolean).join(" ")})`, {
      ...location,
      field: placeName(change) || undefined,
      hint: lines.filter(Boolean).join("\n") || undefined,
    }),
  ];
}

function objectDiagnostic(broken: BrokenObject, failOn: FailOn): Diagnostic {
  const { object, location } = broken;
  const hint = notesOn(broken)[0];
  return (failOn === "never" ? warning : error)("broken-object", fateOf(broken), { ...location, object, hint });
}

function reportOf(result: DiffResult, { failOn, format }: DiffOptions): Report {
  const { changes, objects, diagnostics, files, waivers } = result;
  const listed = changes.map(({ location: { file, line }, ...change }) => ({ ...change, file, line }));
  const ofChanges = (some: LocatedChange[]): Diagnostic[] => some.flatMap((change) => diagnosticOf(change, failOn));
  // JSON has a list of its own for removed checks.
  const isLooseningTold = format !== "json" || failOn === "loosened";
  return {
    diagnostics: [
      ...ofChanges(changes.filter(({ loosened }) => !loosened)),
      ...ofChanges(changes.filter(({ loosened }) => loosened && isLooseningTold)),
      ...(objects?.broken ?? []).map((broken) => objectDiagnostic(broken, failOn)),
      ...diagnostics,
    ],
    files,
    summary: summaryOf(result),
    data: {
      changes: listed,
      loosened: listed.filter(({ loosened }) => loosened),
      waivers,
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
    'crdsmith diff --waive "No label is that long" origin/main:crds crds',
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
    .option("--waive <reason>", "add a waiver to the config for each change that fails the run")
    .addOption(kubernetesOption())
    .addOption(configOption())
    .action((old: string, next: string, options: DiffOptions, command: Command) =>
      present(command, async () => {
        const { diff } = await import("../commands/diff/index.ts");
        return reportOf(await diff(nodeHost, old, next, options), options);
      }),
    );
}
