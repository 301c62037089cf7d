/** What the text of a scalar stands for. kubectl's rules are neither YAML 1.1 nor 1.2. */

export type Scalar = null | boolean | number | bigint | string;

/**
 * "kubectl" is for all that may reach a cluster. "config" differs where kubectl surprises: only `true` and `false`
 * are booleans, a mapping's own keys win over merged ones wherever `<<` stands, and the grammar is YAML 1.2's.
 */
export type Dialect = "kubectl" | "config";

export const STANDARD_TAG = "tag:yaml.org,2002:";

const words = (list: string, value: Scalar): [string, Scalar][] => list.split(" ").map((word) => [word, value]);
const CONFIG_WORDS: ReadonlyMap<string, Scalar> = new Map([
  ...words(" ~ null Null NULL", null),
  ...words("true True TRUE", true),
  ...words("false False FALSE", false),
]);
const KUBECTL_WORDS: ReadonlyMap<string, Scalar> = new Map([
  ...CONFIG_WORDS,
  ...words("y Y yes Yes YES on On ON", true),
  ...words("n N no No NO off Off OFF", false),
]);
const LONGEST_WORD = "false".length;
const WORD_STARTS = "~nNtTfFyYoO";
const [PLUS, NINE] = [0x2b, 0x39];

const SMALL_DECIMAL = /^[1-9]\d{0,14}$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|0[0-7]*|[1-9]\d*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** Only an int64 stays exact on its way to the server; any other number becomes a double. */
function narrow(integer: bigint): number | bigint {
  const approximate = Number(integer);
  return Number.isSafeInteger(approximate) || BigInt.asIntN(64, integer) !== integer ? approximate : integer;
}

/** An int64, or with no sign a uint64. A binary number may have its sign after the `0b`. */
function integerOf(text: string): bigint | undefined {
  if (!/^[-+\d]/.test(text)) return undefined;
  const [, sign, magnitude] = INTEGER.exec(text.replaceAll("_", "").replace(/^0b([-+])/, "$10b")) ?? [];
  const digits = magnitude?.replace(/^0(?=\d)/, "0o").replace(/(?<=^0[a-z])0+(?=.)/i, "");
  if (digits === undefined || digits.length > "0b".length + 64) return undefined;
  const integer = sign === "-" ? -BigInt(digits) : BigInt(digits);
  return (sign ? BigInt.asIntN(64, integer) : BigInt.asUintN(64, integer)) === integer ? integer : undefined;
}

function floatOf(text: string): number | undefined {
  const digits = text.startsWith(".") ? text.replace(/(?<=\d)_(?=\d)/g, "") : text.replaceAll("_", "");
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** kubectl sends a whole float as its digits, which the server then reads as an integer. */
function asSent(float: number): number | bigint {
  return Number.isInteger(float) && Math.abs(float) < 1e21 ? narrow(BigInt(String(float))) : float;
}

/** NaN stands for the infinities too, since JSON has none of them. */
function resolveNumber(text: string): number | bigint | undefined {
  if (SMALL_DECIMAL.test(text)) return Number(text);
  if (!/^[-+.\d][-+.\w]*$/.test(text)) return undefined;
  if (NOT_FINITE.test(text)) return Number.NaN;
  const integer = integerOf(text);
  if (integer !== undefined) return narrow(integer);
  const float = floatOf(text);
  return float === undefined ? undefined : asSent(float);
}

export function resolvePlain(text: string, dialect: Dialect = "kubectl"): Scalar {
  const first = text === "" ? 0 : text.charCodeAt(0);
  if (first >= PLUS && first <= NINE) return resolveNumber(text) ?? text;
  if (text.length > LONGEST_WORD || !WORD_STARTS.includes(text.charAt(0))) return text;
  const word = (dialect === "kubectl" ? KUBECTL_WORDS : CONFIG_WORDS).get(text);
  return word === undefined ? text : word;
}

const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d(?:[.,]\d+)?`;
const ZONE = String.raw`Z|[-+](?:[01]\d|2[0-4]):(?:[0-5]\d|60)`;
const TIMESTAMP = new RegExp(String.raw`^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]${CLOCK}(?:${ZONE})| +${CLOCK})?$`);

function isTimestamp(text: string): boolean {
  const [, year = 0, month = 0, day = 0] = TIMESTAMP.exec(text)?.map(Number) ?? [];
  // The calendar repeats after 400 years, and `Date` misreads the first hundred.
  return new Date(Date.UTC(year + 400, month - 1, day)).getUTCMonth() === month - 1;
}

function decodeBase64(text: string): string | undefined {
  const joined = text.replace(/[\r\n]/g, "");
  if (joined.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(joined)) return undefined;
  // Go gives a U+FFFD for each byte of a sequence that is cut short, where `TextDecoder` gives one for all.
  const cutShort = /[\xe0-\xef][\x80-\xbf](?![\x80-\xbf])|[\xf0-\xf4][\x80-\xbf]{1,2}(?![\x80-\xbf])/g;
  const bytes = atob(joined).replace(cutShort, (sequence) => "\xff".repeat(sequence.length));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

/** Undefined if the text does not fit the tag. Under a tag that kubectl does not know, it stays text. */
export function resolveTagged(text: string, tag: string, dialect: Dialect): Scalar | undefined {
  const value = resolvePlain(text, dialect);
  switch (tag.startsWith(STANDARD_TAG) && tag.slice(STANDARD_TAG.length)) {
    case "null":
      return value === null ? value : undefined;
    case "bool":
      return typeof value === "boolean" ? value : undefined;
    case "int":
      return integerOf(text) === undefined ? undefined : value;
    case "float":
      if (isUint64(text) || (typeof value !== "number" && typeof value !== "bigint")) return undefined;
      return asSent(Number(value));
    case "binary":
      return decodeBase64(text);
    case "timestamp":
      return isTimestamp(text) ? text : undefined;
    default:
      return text;
  }
}

function isUint64(text: string): boolean {
  return (integerOf(text) ?? 0n) >= 2n ** 63n;
}

/** As Go's `%g` writes a float32: with the fewest digits that tell it from its neighbours. */
function printFloat32(double: number): string {
  const float = Math.fround(double);
  if (!Number.isFinite(float)) return float < 0 ? "-.inf" : ".inf";
  if (Object.is(float, -0)) return "-0";
  let digits = 1;
  while (Math.fround(Number(float.toPrecision(digits))) !== float) digits++;
  const shortest = float.toExponential(digits - 1);
  const exponent = Number(shortest.split("e")[1]);
  return exponent < -4 || exponent >= 6 ? shortest.replace(/(?<=e[-+])\d$/, "0$&") : String(Number(shortest));
}

/** The name that kubectl gives to a key that is no string, or undefined if it has none for it. */
export function nameOfKey(value: Scalar, text: string, tag: string | undefined): string | undefined {
  if (typeof value === "boolean") return String(value);
  if (value === null || isUint64(text)) return undefined;
  if (Number.isNaN(value)) return text.replace("+", "").toLowerCase();
  const integer = integerOf(text);
  if (integer !== undefined && tag !== `${STANDARD_TAG}float`) return String(integer);
  return printFloat32(Number(integer ?? floatOf(text)));
}
