import type { Diagnostic } from "../common/diagnostic.ts";
import { xmlAttribute, xmlText } from "./escape.ts";
import { positionOf, sentenceOf, sentenceWithHint } from "./parts.ts";
import type { Report } from "./report.ts";

function tag(name: string, attributes: Record<string, string | number | undefined>, content?: string): string {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${xmlAttribute(String(value))}"`);
  return `<${name}${written.join("")}${content === undefined ? "/>" : `>${content}</${name}>`}`;
}

function diagnosticCase(diagnostic: Diagnostic, suite: string): string {
  const { severity, code, file, line } = diagnostic;
  const detail = xmlText(sentenceWithHint(diagnostic));
  const outcome =
    severity === "error"
      ? tag("failure", { type: code, message: sentenceOf(diagnostic) }, detail)
      : tag("system-out", {}, `warning: ${detail}`);
  return tag("testcase", { classname: suite, name: `${positionOf(diagnostic)} ${code}`.trim(), file, line }, outcome);
}

/** A case for each diagnostic, failed if it is an error, and a passed one for each file with none. */
export function junitReport({ diagnostics, files = [] }: Report, suite: string): string {
  const named = new Set(diagnostics.map(({ file }) => file));
  const cases = [
    ...diagnostics.map((diagnostic) => diagnosticCase(diagnostic, suite)),
    ...files.filter((file) => !named.has(file)).map((file) => tag("testcase", { classname: suite, name: file, file })),
  ];
  // CI systems take a report with no case for a broken one.
  if (cases.length === 0) cases.push(tag("testcase", { classname: suite, name: suite }));
  const counts = { tests: cases.length, failures: diagnostics.filter(({ severity }) => severity === "error").length };
  const body = tag("testsuite", { name: suite, ...counts }, `${cases.map((one) => `\n    ${one}`).join("")}\n  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${tag("testsuites", counts, `\n  ${body}\n`)}\n`;
}
