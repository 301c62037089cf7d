import type { Command } from "commander";
import picocolors from "picocolors";
import { error, InputError } from "../common/diagnostic.ts";
import { nodeHost } from "../node/host.ts";
import { githubReport } from "../report/github.ts";
import { jsonReport } from "../report/json.ts";
import { junitReport } from "../report/junit.ts";
import { markdownReport } from "../report/markdown.ts";
import { isFailure, type Report } from "../report/report.ts";
import { textReport } from "../report/text.ts";
import { fromRepositoryRoot } from "../workspace/repository.ts";
import type { Format } from "./command.ts";
import { showProgress } from "./progress.ts";

export const EXIT = { success: 0, findings: 1, couldNotRun: 2 } as const;

const WRITE_LENGTH = 65_536;

const REPORTERS = {
  github: (report: Report) =>
    githubReport({ ...report, diagnostics: fromRepositoryRoot(nodeHost, report.diagnostics) }),
  junit: junitReport,
  markdown: markdownReport,
};

function couldNotRun(problem: unknown): Report {
  if (problem instanceof InputError) return { diagnostics: problem.diagnostics };
  const detail = problem instanceof Error && process.env.CRDSMITH_DEBUG ? problem.stack : String(problem);
  const hint = "This is a fault in crdsmith. Please report it, with the output of a run with CRDSMITH_DEBUG=1.";
  return { diagnostics: [error("internal", `unexpected failure: ${detail}`, { hint })] };
}

/** Joins small pieces, and waits for a slow reader. */
async function writePieces(pieces: Iterable<string>): Promise<void> {
  let pending = "";
  for (const piece of pieces) {
    pending += piece;
    if (pending.length < WRITE_LENGTH) continue;
    await new Promise((resolve) => process.stdout.write(pending, resolve));
    pending = "";
  }
  process.stdout.write(pending);
}

async function print(report: Report, format: Format, title: string, ran: boolean): Promise<void> {
  if (format === "json") return writePieces(jsonReport(report));
  if (format !== "text") {
    process.stdout.write(REPORTERS[format](report, title));
    return;
  }
  if (report.product !== undefined) process.stdout.write(report.product);
  const stream = ran && report.product === undefined ? process.stdout : process.stderr;
  // Left to itself, picocolors also colours a pipe wherever CI is set.
  const colors = picocolors.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb");
  stream.write(textReport(report, colors));
}

export async function present(command: Command, work: () => Promise<Report>): Promise<void> {
  const endProgress = showProgress(process.stderr);
  let ran = true;
  const report = await work().catch((problem: unknown) => {
    ran = false;
    return couldNotRun(problem);
  });
  endProgress();
  const failed = report.failed ?? report.diagnostics.some((diagnostic) => isFailure(diagnostic, report));
  if (ran) process.exitCode = failed ? EXIT.findings : EXIT.success;
  else process.exitCode = EXIT.couldNotRun;
  await print(report, command.opts<{ format: Format }>().format, `crdsmith ${command.name()}`, ran);
}
