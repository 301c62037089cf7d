import type { Diagnostic, Location } from "../common/diagnostic.ts";
import { withoutCommands, xmlAttribute, xmlText } from "./escape.ts";
import { positionOf, sentenceWithHint, sentenceWithObject } from "./parts.ts";
import { isFailure, type Report } from "./report.ts";

function tag(name: string, attributes: Record<string, string | number | undefined>, content?: string): string {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${xmlAttribute(String(value))}"`);
  return `<${name}${written.join("")}${content === undefined ? "/>" : `>${content}</${name}>`}`;
}

function outcomeOf(diagnostic: Diagnostic, report: Report): string {
  const detail = xmlText(sentenceWithHint(diagnostic));
  return isFailure(diagnostic, report)
    ? tag("failure", { type: diagnostic.code, message: sentenceWithObject(diagnostic) }, detail)
    : tag("system-out", {}, `warning: ${detail}`);
}

/** Numbers each name that was used before, since GitLab shows only one case of a name. */
function uniqueNamer(): (name: string) => string {
  const uses = new Map<string, number>();
  return function unique(name: string): string {
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    return count === 1 ? name : unique(`${name} (${count})`);
  };
}

/** A case for each diagnostic, failed if it fails the run, and a passed one for each file with none. */
export function junitReport(report: Report, suite: string): string {
  const { diagnostics, files = [] } = report;
  const unique = uniqueNamer();
  const testCase = (name: string, { file, line }: Location, outcome?: string): string =>
    tag("testcase", { classname: suite, name: unique(name), file, line }, outcome);
  const named = new Set(diagnostics.map(({ file }) => file));
  const cases = [
    ...diagnostics.map((one) => testCase(`${positionOf(one)} ${one.code}`.trim(), one, outcomeOf(one, report))),
    ...files.filter((file) => !named.has(file)).map((file) => testCase(file, { file })),
  ];
  // CI systems take a report with no case for a broken one.
  if (cases.length === 0) cases.push(testCase(suite, {}));
  const counts = { tests: cases.length, failures: diagnostics.filter((one) => isFailure(one, report)).length };
  const body = tag("testsuite", { name: suite, ...counts }, `${cases.map((one) => `\n    ${one}`).join("")}\n  `);
  return withoutCommands(`<?xml version="1.0" encoding="UTF-8"?>\n${tag("testsuites", counts, `\n  ${body}\n`)}\n`);
}
