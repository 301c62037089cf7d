import type { Expr } from "../cel/ast.ts";
import type { Structural } from "../crd/structural.ts";
import { isTypedFormat } from "../crd/walk.ts";
import { UNITS } from "../kube/formats/duration.ts";
import { type Context, camelCase, variableName } from "./names.ts";
import { cel, NoTranslation, text } from "./syntax.ts";

const GO_DURATION = "^[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|[uµμ]s|ms|s|m|h))+)$";
const COUNT_AND_UNIT = "[0-9]+\\s*[a-zµ]+";

/** Whether a rule sees a node's value as one of another type than JSON gives. A whole number is an int in JSON. */
export function needsConversion({ type, format }: Structural): boolean {
  return type === "number" || (type === "string" && isTypedFormat(format));
}

/** `duration()` takes only Go's durations. The format also takes text such as "3d" or "1 week", and adds up its parts. */
function toDuration(value: Expr, context: Context): Expr {
  const entries = UNITS.map(([names, nanos]) => ({
    key: text(names.source.replace("^", "^[^a-zµ]+")),
    value: { kind: "literal", offset: 0, type: "int", value: nanos } as const,
    optional: false,
  }));
  const units = context.variables.share(["nanosecondsByUnit"], { kind: "map", offset: 0, entries });
  const [part, unit] = [context.fresh("part"), context.fresh("unit")];
  const nanos = cel`int(${part}.find("[0-9]+")) * ${units}.map(${unit}, ${part}.matches(${unit}), ${units}[${unit}]).sum()`;
  const total = cel`${value}.lowerAscii().findAll(${text(COUNT_AND_UNIT)}).map(${part}, ${nanos}).sum()`;
  const isGo = cel`${value}.matches(${context.variables.share(["goDuration"], text(GO_DURATION))})`;
  const name = variableName(value) ?? (value.kind === "select" ? value.field : "");
  return context.variables.share(
    [camelCase(name, "as duration")],
    cel`duration(${isGo} ? string(${value}) : string(${total}) + "ns")`,
  );
}

/** The JSON of a number or a formatted string, as the value that a rule sees. */
export function convert(value: Expr, { type, format }: Structural, context: Context): Expr {
  if (type === "number") return cel`double(${value})`;
  if (format === "duration") return toDuration(value, context);
  if (format === "date") return cel`timestamp(${value} + "T00:00:00Z")`;
  if (format === "date-time") return cel`timestamp(${value})`;
  throw new NoTranslation("it reads a string of format byte, and a policy cannot decode base64");
}
