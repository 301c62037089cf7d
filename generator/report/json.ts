import { stringifyJson } from "../common/json.ts";
import type { Report } from "./report.ts";

export function jsonReport({ diagnostics, data }: Report): string {
  const listed = diagnostics.map(({ severity, code, message, file, line, column, field, hint }) => {
    return { severity, code, message, file, line, column, field, hint };
  });
  return `${stringifyJson({ diagnostics: listed, ...data }, "  ")}\n`;
}
