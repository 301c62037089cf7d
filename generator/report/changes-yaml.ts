import { isObject, type Json, type JsonObject } from "../common/json.ts";
import { isBlock, printFlow, printInline } from "../yaml/print.ts";

const WIDTH = 100;

/** A collection on one line, if it is short or a list of scalars. */
function flowOf(value: Json, margin: string): string | undefined {
  if (!isBlock(value)) return printInline(value);
  const flow = printFlow(value, false);
  const isFlat = Array.isArray(value) && !value.some(isBlock);
  return isFlat || margin.length + flow.length <= WIDTH ? flow : undefined;
}

function linesOf(value: Json, margin: string): string[] {
  const inner = `${margin}  `;
  if (Array.isArray(value)) {
    return value.flatMap((item) => {
      const flow = flowOf(item, inner);
      const [first = "", ...rest] = flow === undefined ? linesOf(item, inner) : [flow];
      return [`${margin}- ${first.trimStart()}`, ...rest];
    });
  }
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, field]) => {
    const lead = `${margin}${printInline(key)}:`;
    const flow = margin === "" && key !== "metadata" && isBlock(field) ? undefined : flowOf(field, lead);
    return flow === undefined ? [lead, ...linesOf(field, inner)] : [`${lead} ${flow}`];
  });
}

/** A manifest in few lines, for a reader who skims many of them. */
export function printCompactYaml(manifest: JsonObject): string {
  return `${linesOf(manifest, "").join("\n")}\n`;
}
