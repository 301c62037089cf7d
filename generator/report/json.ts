import { stringifyJson } from "../common/json.ts";
import { visible, withoutCommands } from "./escape.ts";
import type { Report } from "./report.ts";

function printed(value: unknown, margin: string): string {
  return withoutCommands(visible(stringifyJson(value, "  "))).replaceAll("\n", `\n${margin}`);
}

/** In pieces, one for each item of a list, since the whole may not fit in memory. */
export function* jsonReport({ diagnostics, data }: Report): Generator<string> {
  const listed = diagnostics.map(({ severity, code, message, file, line, column, field, object, hint }) => {
    return { severity, code, message, file, line, column, field, object, hint };
  });
  const fields = Object.entries({ diagnostics: listed, ...data }).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of fields.entries()) {
    yield `${index === 0 ? "{" : ","}\n  ${JSON.stringify(key)}: `;
    if (Array.isArray(value) && value.length > 0) {
      for (const [at, item] of value.entries()) yield `${at === 0 ? "[" : ","}\n    ${printed(item, "    ")}`;
      yield "\n  ]";
    } else yield printed(value, "  ");
  }
  yield "\n}\n";
}
