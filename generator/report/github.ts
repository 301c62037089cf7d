import type { Diagnostic } from "../common/diagnostic.ts";
import { githubMessage, githubProperty, oneLine, withoutCommands } from "./escape.ts";
import { positionOf, sentenceWithHint } from "./parts.ts";
import type { Report } from "./report.ts";

function annotation(diagnostic: Diagnostic): string {
  const { severity, file, line, column, code } = diagnostic;
  const properties = Object.entries({ file, line, col: column, title: code })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${githubProperty(String(value))}`);
  // GitHub shows ten annotations a step. For the rest there is only the log, which leaves out the properties.
  const message = [positionOf(diagnostic), sentenceWithHint(diagnostic)].filter(Boolean).join(": ");
  return `::${severity} ${properties.join(",")}::${githubMessage(message)}\n`;
}

/** Workflow commands, which GitHub shows on the lines of a pull request. */
export function githubReport({ diagnostics, summary }: Report): string {
  return diagnostics.map(annotation).join("") + (summary ? `crdsmith: ${withoutCommands(oneLine(summary))}\n` : "");
}
