import { hex, utf8 } from "./text.ts";

export interface Instant {
  /** Since the Unix epoch. */
  nanos: bigint;
  /** Seconds east of UTC, as written. */
  offset: number;
}

export const SECOND = 1_000_000_000n;
export const RFC3339 = "2006-01-02T15:04:05Z07:00";

type Unit = "year" | "month" | "day" | "hour" | "minute" | "second";
const FIELDS: Record<string, { unit: Unit; digits: RegExp; min: number; max: number }> = {
  "2006": { unit: "year", digits: /^\d{4}/, min: 0, max: 9999 },
  "01": { unit: "month", digits: /^\d\d/, min: 1, max: 12 },
  "02": { unit: "day", digits: /^\d\d/, min: 0, max: 99 },
  "15": { unit: "hour", digits: /^\d\d?/, min: 0, max: 23 },
  "04": { unit: "minute", digits: /^\d\d/, min: 0, max: 59 },
  "05": { unit: "second", digits: /^\d\d/, min: 0, max: 59 },
};

/** Go's time package quotes bytes, not characters. */
function quote(text: string): string {
  const escapeBytes = (char: string): string => Array.from(utf8(char), (byte) => `\\x${hex(byte, 2)}`).join("");
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[^ -\x7f]/gu, escapeBytes)}"`;
}

/** Go's `time.Parse` for `RFC3339` and for layouts that are a start of it: the instant, or Go's error. */
export function parseTime(layout: string, text: string): Instant | string {
  const time = { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0 };
  const wrong = (problem: string): string => `parsing time ${quote(text)}: ${problem}`;
  let [rest, fraction, offset] = [text, "", 0];
  for (const part of layout.match(/2006|Z07:00|\d\d|./g) ?? []) {
    const field = FIELDS[part];
    const zone = part === "Z07:00" ? /^(?:Z|([+-])(\d\d):(\d\d))/.exec(rest) : null;
    const read = (field ? field.digits.exec(rest) : zone)?.[0] ?? (rest.startsWith(part) && !field ? part : "");
    if (!read) return `parsing time ${quote(text)} as ${quote(layout)}: cannot parse ${quote(rest)} as ${quote(part)}`;
    rest = rest.slice(read.length);
    if (field) {
      if (Number(read) < field.min || Number(read) > field.max) return wrong(`${field.unit} out of range`);
      time[field.unit] = Number(read);
    }
    if (field?.unit === "second") {
      fraction = /^[.,]\d+/.exec(rest)?.[0] ?? "";
      rest = rest.slice(fraction.length);
    }
    if (zone?.[1]) {
      if (Number(zone[3]) > 60) return wrong("time zone offset minute out of range");
      if (Number(zone[2]) > 24) return wrong("time zone offset hour out of range");
      offset = (zone[1] === "-" ? -60 : 60) * (Number(zone[2]) * 60 + Number(zone[3]));
    }
  }
  if (rest) return wrong(`extra text: ${quote(rest)}`);
  const date = new Date(0);
  date.setUTCFullYear(time.year, time.month - 1, time.day);
  if (date.getUTCDate() !== time.day) return wrong("day out of range");
  const seconds = date.setUTCHours(time.hour, time.minute, time.second) / 1000 - offset;
  return { nanos: BigInt(seconds) * SECOND + BigInt(fraction.slice(1, 10).padEnd(9, "0")), offset };
}

export function unixSeconds({ nanos }: Instant): bigint {
  return nanos / SECOND - (nanos % SECOND < 0n ? 1n : 0n);
}

/** A date whose UTC fields show the wall clock at `offset` seconds east. */
export function wallClock(time: Instant, offset: number): Date {
  const seconds = unixSeconds(time);
  return new Date((Number(seconds) + offset) * 1000 + Number((time.nanos - seconds * SECOND) / 1_000_000n));
}

/** The digits after the point, without trailing zeros, and no point if there are none. */
function decimals(fraction: bigint, digits: number): string {
  return `.${String(fraction).padStart(digits, "0")}`.replace(/\.?0*$/, "");
}

/** Go's `RFC3339Nano`. */
export function formatTime(time: Instant): string {
  const clock = wallClock(time, time.offset).toISOString().slice(0, -5).replace(/^\+0/, "");
  const minutes = Math.trunc(Math.abs(time.offset) / 60);
  const two = (count: number): string => String(Math.trunc(count)).padStart(2, "0");
  const zone = time.offset === 0 ? "Z" : `${time.offset < 0 ? "-" : "+"}${two(minutes / 60)}:${two(minutes % 60)}`;
  return clock + decimals(time.nanos - unixSeconds(time) * SECOND, 9) + zone;
}

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  "\u00b5s": 1000n,
  "\u03bcs": 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

/** Go's `time.ParseDuration`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const body = text.replace(/^[+-]/, "");
  if (body === "0") return 0n;
  let [total, read] = [0n, 0];
  for (const [term, whole = "", fraction = "", name = ""] of body.matchAll(/(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]+)/gy)) {
    const unit = Object.hasOwn(UNITS, name) ? UNITS[name] : undefined;
    if (unit === undefined || whole.replace(/^0+/, "").length > 19) return undefined;
    // Go reads the digits of the fraction for as long as they fit in 63 bits.
    const longest = /^0{0,300}\d{0,19}/.exec(fraction)?.[0] ?? "";
    const kept = BigInt(longest) > 2n ** 63n ? longest.slice(0, -1) : longest;
    total += BigInt(whole) * unit + BigInt(Math.trunc(Number(kept) * (Number(unit) / 10 ** kept.length)));
    read += term.length;
  }
  const nanos = text[0] === "-" ? -total : total;
  return read > 0 && read === body.length && BigInt.asIntN(64, nanos) === nanos ? nanos : undefined;
}

/** Go's `Duration.String`: `1h2m0.5s`. */
export function formatDuration(nanos: bigint): string {
  if (nanos <= 0n) return nanos === 0n ? "0s" : `-${formatDuration(-nanos)}`;
  if (nanos < 1000n) return `${nanos}ns`;
  if (nanos < 1_000_000n) return `${nanos / 1000n}${decimals(nanos % 1000n, 3)}\u00b5s`;
  if (nanos < SECOND) return `${nanos / 1_000_000n}${decimals(nanos % 1_000_000n, 6)}ms`;
  const seconds = nanos / SECOND;
  const hours = seconds >= 3600n ? `${seconds / 3600n}h` : "";
  const minutes = seconds >= 60n ? `${(seconds / 60n) % 60n}m` : "";
  return `${hours}${minutes}${seconds % 60n}${decimals(nanos % SECOND, 9)}s`;
}
