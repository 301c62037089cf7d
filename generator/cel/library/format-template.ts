import { utf8 } from "../../kube/formats/text.ts";

const INTEGERS = ["int", "uint"];
const HEX = {
  types: [...INTEGERS, "string", "bytes"],
  rule: "only integers, byte buffers, and strings can be formatted as hex",
};

/** For each verb of `format`, the types that it takes and how the server says so. */
export const CLAUSES = {
  s: {
    types: [
      ...INTEGERS,
      ...["list", "map", "double", "bool", "string", "bytes", "type", "null_type"],
      ...["google.protobuf.Timestamp", "google.protobuf.Duration"],
    ],
    rule: "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps",
  },
  d: { types: INTEGERS, rule: "decimal clause can only be used on integers" },
  f: { types: ["double", "string"], rule: "fixed-point clause can only be used on doubles" },
  e: { types: ["double", "string"], rule: "scientific clause can only be used on doubles" },
  b: { types: [...INTEGERS, "bool"], rule: "only integers and bools can be formatted as binary" },
  x: HEX,
  X: HEX,
  o: { types: INTEGERS, rule: "octal clause can only be used on integers" },
};

export interface Clause {
  verb: keyof typeof CLAUSES;
  precision: number;
}

export function wrongType(verb: Clause["verb"], typeName: string): string {
  return `error during formatting: ${CLAUSES[verb].rule}, was given ${typeName}`;
}

/** The text and clauses of a format string, up to its first problem. `running` changes which of two is reported. */
export function* readTemplate(
  template: string,
  argumentCount: number,
  running = false,
): Generator<string | Clause | { problem: string }> {
  let used = 0;
  for (const [piece, digits, verb] of template.matchAll(/[^%]+|%%|%(?:\.(\d*))?(.?)/gsu)) {
    if (verb === undefined) yield piece === "%%" ? "%" : piece;
    else if (piece === "%" && !(running && used >= argumentCount)) yield { problem: "unexpected end of string" };
    else if (used >= argumentCount) yield { problem: `index ${used} out of range` };
    else {
      used++;
      const problem = clauseError(digits, verb);
      if (problem) yield { problem: `could not parse formatting clause: ${problem}` };
      else yield { verb: verb as Clause["verb"], precision: Number(digits ?? 6) };
    }
  }
}

function clauseError(digits: string | undefined, verb: string): string | undefined {
  const precision = "error while parsing precision";
  if (verb === "") return `${precision}: could not find end of precision specifier`;
  if (digits === "" || Number(digits) >= 2 ** 63) {
    const cause = digits ? "value out of range" : "invalid syntax";
    return `${precision}: error while converting precision to integer: strconv.Atoi: parsing "${digits}": ${cause}`;
  }
  if (Object.hasOwn(CLAUSES, verb)) return undefined;
  return `unrecognized formatting clause "${String.fromCharCode(utf8(verb)[0] as number)}"`;
}
