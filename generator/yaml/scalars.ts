/** Plain scalars as kubectl resolves them, which is neither YAML 1.1 nor 1.2. */

export const NULL = /^(?:~|null|Null|NULL)$/;
export const TRUE = /^(?:[yY]|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
export const FALSE = /^(?:[nN]|no|No|NO|off|Off|OFF|false|False|FALSE)$/;

const LONGEST_WORD = "false".length;
const SMALL_DECIMAL = /^[1-9]\d{0,14}$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|0[0-7]*|[1-9]\d*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** Only an int64 stays exact on its way to the server; any other number becomes a double. */
function narrow(integer: bigint): number | bigint {
  const approximate = Number(integer);
  return Number.isSafeInteger(approximate) || BigInt.asIntN(64, integer) !== integer ? approximate : integer;
}

/** The number that a plain scalar stands for, if it stands for one. */
export function resolveNumber(text: string): number | bigint | undefined {
  if (!/^[-+.\d]/.test(text)) return undefined;
  if (SMALL_DECIMAL.test(text)) return Number(text);
  if (NOT_FINITE.test(text)) return Number.NaN;
  const digits = text.startsWith(".") ? text.replace(/(?<=\d)_(?=\d)/g, "") : text.replaceAll("_", "");
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude !== undefined && magnitude.length < 100) {
    const integer = BigInt(magnitude.replace(/^0(?=\d)/, "0o"));
    if (integer < 2n ** 64n) return narrow(sign === "-" ? -integer : integer);
  }
  const float = FLOAT.test(digits) ? Number(digits) : Number.NaN;
  if (!Number.isFinite(float)) return undefined;
  // kubectl sends a whole float as its digits, which the server then reads as an integer.
  return Number.isInteger(float) && Math.abs(float) < 1e21 ? narrow(BigInt(String(float))) : float;
}

/** Rules out most text by its first character and its length, which costs less than a pattern does. */
export function mayBeTyped(text: string): boolean {
  const first = text.charAt(0);
  return first < "A" || first === "~" || (text.length <= LONGEST_WORD && "yYnNtTfFoO".includes(first));
}

export function resolvePlain(text: string): null | boolean | number | bigint | string {
  if (!mayBeTyped(text)) return text;
  if (text === "" || NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  return resolveNumber(text) ?? text;
}
