import { type Address, formatAddress, isV4Mapped, parseAddress, parsePrefix } from "../../kube/formats/ip.ts";
import { goQuote } from "../../kube/formats/text.ts";
import { scale } from "../cost/size.ts";
import { BOOL, type CelType, INT, STRING } from "../types.ts";
import { CelError, NO_SUCH_OVERLOAD, type Value } from "../values.ts";
import { func, LibraryValue, method, notConverted, type Overload, type Price, since } from "./declare.ts";
import { PER_CHAR, readCost, reading, sizeOf } from "./prices.ts";

export const IP: CelType = { kind: "opaque", name: "net.IP" };
export const CIDR: CelType = { kind: "opaque", name: "net.CIDR" };

class Ip extends LibraryValue {
  readonly address: Address;
  constructor(address: Address) {
    super();
    this.address = address;
  }
  get typeName(): string {
    return "net.IP";
  }
  override get size(): number {
    return this.address.bits / 8;
  }
  sameAs({ address }: Ip): boolean {
    return address.bits === this.address.bits && address.value === this.address.value;
  }
  override toString(): string {
    return formatAddress(this.address);
  }
  override bare(): Value {
    return notConverted("netip.Addr", String(this));
  }
}

class Cidr extends LibraryValue {
  readonly ip: Ip;
  readonly length: number;
  constructor(address: Address, length: number) {
    super();
    this.ip = new Ip(address);
    this.length = length;
  }
  get typeName(): string {
    return "net.CIDR";
  }
  override get size(): number {
    return Math.ceil(this.length / 8);
  }
  sameAs(other: Cidr): boolean {
    return other.length === this.length && other.ip.sameAs(this.ip);
  }
  override toString(): string {
    return `${this.ip}/${this.length}`;
  }
  override bare(): Value {
    return notConverted("netip.Prefix", String(this));
  }
  masked(): Cidr {
    const { address } = this.ip;
    const hostBits = BigInt(address.bits - this.length);
    return new Cidr({ ...address, value: (address.value >> hostBits) << hostBits }, this.length);
  }
  holds({ address }: Ip): boolean {
    const own = this.ip.address;
    return own.bits === address.bits && (own.value ^ address.value) >> BigInt(own.bits - this.length) === 0n;
  }
}

const NOT_PARSED = "parse error during conversion from string";

function toIp(text: string): Ip | CelError {
  const address = parseAddress(text);
  if (typeof address === "string") return new CelError(`IP Address ${goQuote(text)} ${NOT_PARSED}: ${address}`);
  if (address.zone) return new CelError(`IP address ${goQuote(text)} with zone value is not allowed`);
  return isV4Mapped(address) ? new CelError(mappedError(text)) : new Ip(address);
}

function toCidr(text: string): Cidr | CelError {
  const wrong = (problem: string): string => `network address ${NOT_PARSED}: ${problem}`;
  const prefix = parsePrefix(text);
  if (typeof prefix === "string") return new CelError(wrong(wrong(prefix)));
  return isV4Mapped(prefix.address) ? new CelError(wrong(mappedError(text))) : new Cidr(prefix.address, prefix.length);
}

function mappedError(text: string): string {
  return `IPv4-mapped IPv6 address ${goQuote(text)} is not allowed`;
}

function isCanonical(text: string): Value {
  const ip = toIp(text);
  return ip instanceof Ip ? String(ip) === text : ip;
}

function containsIp(cidr: Cidr, given: Ip | string): Value {
  const ip = typeof given === "string" ? toIp(given) : given;
  return ip instanceof Ip ? cidr.holds(ip) : NO_SUCH_OVERLOAD;
}

function containsCidr(cidr: Cidr, given: Cidr | string): Value {
  const inner = typeof given === "string" ? toCidr(given) : given;
  return inner instanceof Cidr ? cidr.length <= inner.length && cidr.holds(inner.ip) : inner;
}

const UNSPECIFIED = ["0.0.0.0/32", "::/128"];
const LOOPBACK = ["127.0.0.0/8", "::1/128"];
const LINK_LOCAL = ["169.254.0.0/16", "fe80::/10"];
const NOT_GLOBAL = [...UNSPECIFIED, ...LOOPBACK, ...LINK_LOCAL, "255.255.255.255/32", "224.0.0.0/4", "ff00::/8"];

function within(ip: Ip, ranges: string[]): boolean {
  return ranges.some((range) => (toCidr(range) as Cidr).holds(ip));
}

const PROPERTIES: Record<string, (ip: Ip) => boolean> = {
  isUnspecified: (ip) => within(ip, UNSPECIFIED),
  isLoopback: (ip) => within(ip, LOOPBACK),
  isLinkLocalUnicast: (ip) => within(ip, LINK_LOCAL),
  isLinkLocalMulticast: (ip) => within(ip, ["224.0.0.0/24"]) || ((ip.address.value >> 112n) & 0xff0fn) === 0xff02n,
  isGlobalUnicast: (ip) => !within(ip, NOT_GLOBAL),
};

/** Compares two addresses, after masking one for a `range`, and after parsing the argument if it is `text`. */
function containment(range: boolean, text: boolean): { price: Price } {
  const price: Price = {
    byName: !text,
    estimate: (call) => ({ cost: (range ? 7n : 4n) + (text ? scale(call.size(1).max, PER_CHAR) : 0n) }),
    actual: (cidr, other) =>
      Math.ceil(sizeOf(cidr) * 2 * PER_CHAR) + (range ? readCost(cidr) + 1 : 0) + (text ? readCost(other) : 0),
  };
  return { price };
}

const PARSE = { price: reading(1) };

export const NETWORK: Overload[] = since("celNetwork", [
  func("ip", [STRING], IP, toIp, PARSE),
  func("isIP", [STRING], BOOL, (text: string) => toIp(text) instanceof Ip, PARSE),
  func("ip.isCanonical", [STRING], BOOL, isCanonical, { price: reading(2) }),
  method("family", [IP], INT, ({ address }: Ip) => (address.bits === 32 ? 4n : 6n)),
  ...Object.entries(PROPERTIES).map(([name, test]) => method(name, [IP], BOOL, test)),
  func("string", [IP], STRING, String),
  func("cidr", [STRING], CIDR, toCidr, PARSE),
  func("isCIDR", [STRING], BOOL, (text: string) => toCidr(text) instanceof Cidr, PARSE),
  method("containsIP", [CIDR, STRING], BOOL, containsIp, containment(false, true)),
  method("containsIP", [CIDR, IP], BOOL, containsIp, containment(false, false)),
  method("containsCIDR", [CIDR, STRING], BOOL, containsCidr, containment(true, true)),
  method("containsCIDR", [CIDR, CIDR], BOOL, containsCidr, containment(true, false)),
  method("ip", [CIDR], IP, (cidr: Cidr) => cidr.ip),
  method("prefixLength", [CIDR], INT, (cidr: Cidr) => BigInt(cidr.length)),
  method("masked", [CIDR], CIDR, (cidr: Cidr) => cidr.masked()),
  func("string", [CIDR], STRING, String),
]);
