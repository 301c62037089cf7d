import { goQuote } from "./text.ts";

// Go's net/netip, whose errors reach the user word for word.

export interface Address {
  bits: 32 | 128;
  value: bigint;
  zone: string;
}

export interface Prefix {
  address: Address;
  length: number;
}

/** What is wrong, and the text from where it goes wrong. */
type SyntaxFailure = [problem: string, at?: string];

/** The address, or Go's error. */
export function parseAddress(text: string): Address | string {
  const result = readAddress(text);
  if (!Array.isArray(result)) return result;
  const [problem, at] = result;
  return `ParseAddr(${goQuote(text)}): ${problem}${at ? ` (at ${goQuote(at)})` : ""}`;
}

function readAddress(text: string): Address | SyntaxFailure {
  const separator = /[.:%]/.exec(text)?.[0];
  if (separator === undefined) return ["unable to parse IP"];
  if (separator === "%") return ["missing IPv6 address"];
  const percent = separator === ":" ? text.indexOf("%") : -1;
  const zone = percent < 0 ? "" : text.slice(percent + 1);
  if (percent >= 0 && !zone) return ["zone must be a non-empty string"];
  const value = separator === "." ? readV4(text) : readV6(percent < 0 ? text : text.slice(0, percent));
  return typeof value === "bigint" ? { bits: separator === "." ? 32 : 128, value, zone } : value;
}

function readV4(text: string): bigint | SyntaxFailure {
  let [value, at] = [0, 0];
  for (let field = 1; ; field++) {
    const digits = /^\d*/.exec(text.slice(at))?.[0] ?? "";
    if (/^0./.test(digits)) return ["IPv4 field has octet with leading zero"];
    if (Number(digits) > 255) return ["IPv4 field has value >255"];
    value = value * 256 + Number(digits);
    at += digits.length;
    const rest = text.slice(at++);
    if (rest === "") return field < 4 ? ["IPv4 address too short"] : BigInt(value);
    if (rest[0] !== ".") return ["unexpected character", rest];
    if (digits === "" || rest === ".") return ["IPv4 field must have at least one digit", rest];
    if (field === 4) return ["IPv4 address too long"];
  }
}

function readV6(text: string): bigint | SyntaxFailure {
  const groups: bigint[] = [];
  let gapAt = text.startsWith("::") ? 0 : -1;
  let rest = text.slice(gapAt === 0 ? 2 : 0);
  while (groups.length < 8 && rest !== "") {
    const digits = /^[\da-f]*/i.exec(rest)?.[0] ?? "";
    if (digits.length > 4) return ["each group must have 4 or less digits", rest];
    if (digits === "") return ["each colon-separated field must have at least one digit", rest];
    if (rest[digits.length] === ".") {
      if (gapAt < 0 && groups.length !== 6) {
        return ["embedded IPv4 address must replace the final 2 fields of the address", rest];
      }
      if (groups.length > 6) return ["too many hex fields to fit an embedded IPv4 at the end of the address", rest];
      const embedded = readV4(rest);
      if (typeof embedded !== "bigint") return embedded;
      groups.push(embedded >> 16n, embedded & 0xffffn);
      rest = "";
      break;
    }
    groups.push(BigInt(`0x${digits}`));
    rest = rest.slice(digits.length);
    if (rest === "") break;
    if (rest[0] !== ":") return ["unexpected character, want colon", rest];
    if (rest === ":") return ["colon must be followed by more characters", rest];
    rest = rest.slice(1);
    if (rest[0] !== ":") continue;
    if (gapAt >= 0) return ["multiple :: in address", rest];
    gapAt = groups.length;
    rest = rest.slice(1);
  }
  if (rest !== "") return ["trailing garbage after address", rest];
  if (groups.length < 8 && gapAt < 0) return ["address string too short"];
  if (groups.length === 8 && gapAt >= 0) return ["the :: must expand to at least one field of zeros"];
  groups.splice(gapAt, 0, ...Array<bigint>(8 - groups.length).fill(0n));
  return groups.reduce((value, group) => (value << 16n) | group);
}

/** The prefix, or Go's error. */
export function parsePrefix(text: string): Prefix | string {
  const wrong = (problem: string): string => `netip.ParsePrefix(${goQuote(text)}): ${problem}`;
  const slash = text.lastIndexOf("/");
  if (slash < 0) return wrong("no '/'");
  const address = parseAddress(text.slice(0, slash));
  if (typeof address === "string") return wrong(address);
  if (address.zone) return wrong("IPv6 zones cannot be present in a prefix");
  const digits = text.slice(slash + 1);
  if (!/^(?:0|[1-9]\d{0,18})$/.test(digits) || BigInt(digits) >= 2n ** 63n) {
    return wrong(`bad bits after slash: ${goQuote(digits)}`);
  }
  return Number(digits) > address.bits ? wrong("prefix length out of range") : { address, length: Number(digits) };
}

export function isV4Mapped({ bits, value }: Address): boolean {
  return bits === 128 && value >> 32n === 0xffffn;
}

/** The canonical text of an address that is not IPv4-mapped. */
export function formatAddress({ bits, value }: Address): string {
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 0xffn).join(".");
  const text = Array.from({ length: 8 }, (_, at) => ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16)).join(
    ":",
  );
  const [longest] = [...text.matchAll(/\b0(?::0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
  if (!longest) return text;
  return `${text.slice(0, Math.max(longest.index - 1, 0))}::${text.slice(longest.index + longest[0].length + 1)}`;
}
