import type { Kubernetes } from "../versions.ts";
import { type Address, parseAddress } from "./ip.ts";
import { byteLength } from "./text.ts";

/** An address with no zone, as Go's `net.ParseIP` takes it. */
export function strictAddress(text: string): Address | undefined {
  const address = parseAddress(text);
  return typeof address === "string" || address.zone ? undefined : address;
}

/** Kubernetes keeps an older parser, which lets any part have leading zeros. */
function sloppyAddress(text: string): Address | undefined {
  return strictAddress(text.replace(/(^|[.:])0+(?=[\da-f])/gi, "$1"));
}

export function isIpv4(text: string): boolean {
  return text.includes(".") && sloppyAddress(text) !== undefined;
}

export function isIpv6(text: string): boolean {
  return strictAddress(text)?.bits === 128;
}

export function isCidr(text: string): boolean {
  const [, address = "", length] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  return Number(length) <= (sloppyAddress(address)?.bits ?? -1);
}

export function isMac(text: string, kubernetes: Kubernetes): boolean {
  const isGrouped = /^[\da-f]{2}([:-])[\da-f]{2}(?:\1[\da-f]{2}){4,18}$|^[\da-f]{4}(?:\.[\da-f]{4}){2,9}$/i.test(text);
  const isBare = kubernetes.has("bareMacAddresses") && /^[\da-f]+$/i.test(text);
  return (isGrouped || isBare) && [12, 16, 40].includes(text.replace(/[:.-]/g, "").length);
}

/** Letters and symbols of any script count. A name without dots may have a dash only as its second character. */
export function isHostname(text: string): boolean {
  const labels = text.split(".");
  if (byteLength(text) > 255 || labels.some((label) => byteLength(label) > 63)) return false;
  const last = labels.pop() as string;
  if (labels.length === 0) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => /^(?!-)[\d\p{S}\p{L}-]+(?<!-)$/u.test(label));
}
