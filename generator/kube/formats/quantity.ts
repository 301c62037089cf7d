/**
 * `digits × 10^exponent`. Kubernetes keeps a quantity in 64 bits while it is sure to fit, and otherwise as a `big`
 * decimal. Rules can tell: a big one is never an integer, so `1.5Gi` is none.
 */
export interface Amount {
  digits: bigint;
  exponent: number;
  big: boolean;
  notation: "binary" | "decimal" | "exponent";
  /** The text as written, if it looked canonical enough for Kubernetes to keep. */
  text?: string | undefined;
}

const DECIMAL = new Map(Object.entries({ n: -9, u: -6, m: -3, "": 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 }));
const BINARY = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const MAX_INT = 2n ** 63n - 1n;
const NANO = -9;
/** Beyond this gap between exponents, the smaller amount is not written out digit by digit. */
const MAX_SHIFT = 10_000;

const fits = (value: bigint): boolean => BigInt.asIntN(64, value) === value;
const shift = (digits: bigint, places: number): bigint => digits * 10n ** BigInt(places);

/** The amount, or apimachinery's error. */
export function parseQuantity(text: string): Amount | string {
  const parts = /^([+-]?)(\d*)(?:\.(\d*))?((?:[eEinumkKMGTP]+[+-]?|[+-])\d*)?$/.exec(text);
  if (!parts || text === "") {
    return "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
  }
  const [, sign, written = "", fraction = "", suffix = ""] = parts;
  const power = 10 * (BINARY.indexOf(suffix) + 1);
  const stated = /^[eE][+-]?\d+$/.test(suffix) ? BigInt(suffix.slice(1)) : undefined;
  const scale = stated !== undefined && fits(stated) ? Number(BigInt.asIntN(32, stated)) : DECIMAL.get(suffix);
  if (scale === undefined && power === 0) return "unable to parse quantity's suffix";
  const whole = written.replace(/^0+/, "") || "0";
  const magnitude = BigInt(whole + fraction) << BigInt(power);
  const exponent = (scale ?? 0) - fraction.length;
  const small = power
    ? fraction === "" && whole.length + (power * 3) / 10 <= 14
    : whole.length + fraction.length <= 18 && exponent >= NANO;
  if (!small && written + fraction === "") return "unable to parse numeric part of quantity";
  const amount = small ? { digits: magnitude, exponent, big: false } : toNanos(magnitude, exponent, power > 0);
  const notation = power ? "binary" : DECIMAL.has(suffix) ? "decimal" : "exponent";
  const kept = small && (power ? BigInt(whole) % 8n !== 0n : exponent % 3 === 0 && !/^0|000$/.test(whole + fraction));
  return { ...amount, digits: sign === "-" ? -amount.digits : amount.digits, notation, text: kept ? text : undefined };
}

/** Rounds up to nine decimals. A binary quantity stops at the largest int64. */
function toNanos(digits: bigint, exponent: number, capped: boolean): Omit<Amount, "notation"> {
  if (digits === 0n || exponent > MAX_SHIFT) return { digits, exponent, big: true };
  const divisor = shift(1n, Math.min(Math.max(NANO - exponent, 0), String(digits).length));
  const nanos = (shift(digits, Math.max(exponent - NANO, 0)) + divisor - 1n) / divisor;
  if (capped && nanos > shift(MAX_INT, -NANO)) return { digits: MAX_INT, exponent: 0, big: true };
  return { digits: nanos, exponent: NANO, big: true };
}

export function negateAmount(amount: Amount): Amount {
  return { ...amount, digits: amount.big ? -amount.digits : BigInt.asIntN(64, -amount.digits) };
}

export function addAmounts(a: Amount, b: Amount): Amount {
  const big = a.big || b.big;
  if (!big && (a.digits === 0n || b.digits === 0n)) return { ...(b.digits === 0n ? a : b), text: undefined };
  const [low, high] = a.exponent < b.exponent ? [a, b] : [b, a];
  const gap = high.exponent - low.exponent;
  if (gap > MAX_SHIFT + String(low.digits).length) return { ...(high.digits === 0n ? low : high), big: true };
  const raised = shift(high.digits, gap);
  const digits = raised + low.digits;
  return { notation: a.notation, digits, exponent: low.exponent, big: big || !fits(raised) || !fits(digits) };
}

/** Has the sign of `a - b`. */
export function compareAmounts(a: Amount, b: Amount): bigint {
  return addAmounts(a, negateAmount({ ...b, big: true })).digits;
}

export function amountToInteger({ digits, exponent, big }: Amount): bigint | undefined {
  if (big || exponent < 0) return undefined;
  const value = shift(digits, Math.min(exponent, 20));
  return fits(value) ? value : undefined;
}

/** Rounds as Go does, whose powers of ten are products from two tables. */
export function amountToDouble({ digits, exponent }: Amount): number {
  const rest = Math.abs(exponent) % 32;
  const [coarse, fine] = [Number(`1e${exponent - Math.sign(exponent) * rest}`), Number(`1e${rest}`)];
  return Number(digits) * (exponent < 0 ? coarse / fine : coarse * fine);
}

/** The canonical text: no fraction, and the largest suffix that keeps the number whole. */
export function formatAmount({ digits, exponent, notation, text: kept }: Amount): string {
  if (kept) return kept;
  if (digits === 0n) return "0";
  const text = String(digits);
  const significant = text.length - text.search(/[1-9]0*$/) - 1;
  const zeros = exponent + significant;
  const short = BigInt(text.slice(0, text.length - significant));
  if (notation === "binary" && zeros >= 0) {
    const whole = shift(short, zeros);
    const steps = BINARY.findLastIndex((_, index) => whole % 1024n ** BigInt(index + 1) === 0n) + 1;
    if (whole >= 1024n || whole <= -1024n) return `${whole / 1024n ** BigInt(steps)}${BINARY[steps - 1] ?? ""}`;
  }
  const power = Math.floor(zeros / 3) * 3;
  const name = [...DECIMAL].find((entry) => entry[1] === power)?.[0] ?? "";
  return `${shift(short, zeros - power)}${notation === "exponent" && power !== 0 ? `e${power}` : name}`;
}
