import { stringifyJson } from "../common/json.ts";
import { visible, withoutCommands } from "./escape.ts";
import type { Report } from "./report.ts";

export function jsonReport({ diagnostics, data }: Report): string {
  const listed = diagnostics.map(({ severity, code, message, file, line, column, field, object, hint }) => {
    return { severity, code, message, file, line, column, field, object, hint };
  });
  return `${withoutCommands(visible(stringifyJson({ diagnostics: listed, ...data }, "  ")))}\n`;
}
