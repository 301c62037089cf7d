import type { Kubernetes } from "../versions.ts";
import { parseAddress } from "./ip.ts";
import { byteLength, fromUtf8, goQuote, hex, utf8 } from "./text.ts";

// Go's net/url, which differs from the WHATWG URL in what it takes and in how it reads it.

export interface Url {
  scheme: string;
  /** What follows the scheme when no slash does: `mailto:a@b`. */
  opaque: string;
  /** Still escaped, as are the path, query and fragment. */
  user: string | undefined;
  /** With its port. `undefined` if there is no `//`. */
  host: string | undefined;
  path: string;
  query: string | undefined;
  fragment: string;
}

class Malformed extends Error {}

/** Go's `url.ParseRequestURI`: an absolute URL or path, in which `#` is not special. Gives Go's error if it is neither. */
export function parseRequestUri(text: string, kubernetes: Kubernetes): Url | string {
  return attempt(text, () => read(text, true, kubernetes));
}

/** Go's `url.Parse`, for text that `parseRequestUri` takes. */
export function parseUrl(text: string, kubernetes: Kubernetes): Url | string {
  const [before, fragment = ""] = cut(text, "#");
  const url = attempt(before, () => read(before, false, kubernetes));
  return typeof url === "string" ? url : attempt(text, () => ({ ...url, fragment: checkEscapes(fragment) }));
}

function attempt(text: string, action: () => Url): Url | string {
  try {
    return action();
  } catch (error) {
    if (error instanceof Malformed) return `parse ${goQuote(text)}: ${error.message}`;
    throw error;
  }
}

/** The text before the first separator, and the text after it if there is one. */
export function cut(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

function read(text: string, request: boolean, kubernetes: Kubernetes): Url {
  if (/[^ -~\x80-\uffff]/.test(text)) throw new Malformed("net/url: invalid control character in URL");
  if (text === "") throw new Malformed("empty url");
  if (text[0] === ":") throw new Malformed("missing protocol scheme");
  const scheme = /^[A-Za-z][A-Za-z\d+.-]*(?=:)/.exec(text)?.[0].toLowerCase() ?? "";
  const [path, query] = cut(scheme ? text.slice(scheme.length + 1) : text, "?");
  const url: Url = { scheme, opaque: "", user: undefined, host: undefined, path, query, fragment: "" };
  if (text === "*") return url;
  if (!path.startsWith("/")) {
    if (!scheme) throw new Malformed("invalid URI for request");
    return { ...url, opaque: path, path: "" };
  }
  if (path.startsWith("//") && (scheme || (!request && !path.startsWith("///")))) {
    const [authority] = cut(path.slice(2), "/");
    const at = authority.lastIndexOf("@");
    url.host = readHost(authority.slice(at + 1), scheme, kubernetes.has("strictUrlHosts"));
    if (at >= 0) url.user = readUser(authority.slice(0, at));
    url.path = path.slice(2 + authority.length);
  }
  checkEscapes(url.path);
  return url;
}

function readUser(user: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(user)) throw new Malformed("net/url: invalid userinfo");
  for (const part of cut(user, ":")) checkEscapes(part as string);
  return user;
}

function readHost(host: string, scheme: string, isStrict: boolean): string {
  const open = host.lastIndexOf("[");
  const close = host.lastIndexOf("]");
  if (open > 0 && isStrict) throw new Malformed("invalid IP-literal");
  if (open >= 0 && close < 0) throw new Malformed("missing ']' in host");
  const portPart = isStrict && /^https?$/.test(scheme) ? /:.*/s : /:[^:]*$/;
  const port = open >= 0 ? host.slice(close + 1) : (portPart.exec(host)?.[0] ?? "");
  if (!/^(?::\d*)?$/.test(port)) throw new Malformed(`invalid port ${goQuote(port)} after host`);
  if (open < 0) return unescapeHost(host, false);
  const literal = host.slice(open + 1, close);
  const zone = literal.includes("%25") ? literal.indexOf("%25") : literal.length;
  const name = unescapeHost(literal.slice(0, zone), false) + unescapeHost(literal.slice(zone), true);
  const address = parseAddress(name);
  if (typeof address === "string") throw new Malformed(`invalid host: ${address}`);
  if (address.bits === 32) throw new Malformed("invalid IP-literal");
  return `[${name}]${port}`;
}

const HOST_CHAR = /[\w.~!$&'()*+,;=:[\]<>"-]/;

function unescapeHost(text: string, inZone: boolean): string {
  for (const [piece] of text.matchAll(/%.{0,2}|[ -~]/gu)) {
    if (piece[0] !== "%") {
      if (!HOST_CHAR.test(piece)) throw new Malformed(`invalid character ${goQuote(piece)} in host name`);
      continue;
    }
    const char = String.fromCharCode(Number.parseInt(checkEscapes(piece).slice(1), 16));
    const allowed = char === "%" || (inZone ? char === " " || HOST_CHAR.test(char) : char > "\x7f");
    if (!allowed) throw new Malformed(`invalid URL escape ${goQuote(piece)}`);
  }
  return percentDecode(text);
}

export const BAD_ESCAPE = /%(?![\da-f]{2}).{0,2}/iu;

function checkEscapes(text: string): string {
  const bad = BAD_ESCAPE.exec(text);
  if (!bad) return text;
  // Go shows three bytes, even if that cuts a character short.
  const bytes = utf8(bad[0]).slice(0, 3);
  const whole = fromUtf8(bytes).replace(/\ufffd+$/, "");
  const cutShort = Array.from(bytes.slice(byteLength(whole)), (byte) => `\\x${hex(byte, 2)}`).join("");
  throw new Malformed(`invalid URL escape ${goQuote(whole).slice(0, -1)}${cutShort}"`);
}

export function percentDecode(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    fromUtf8(Uint8Array.from(run.slice(1).split("%"), (digits) => Number.parseInt(digits, 16))),
  );
}

/** Decodes each escape, then escapes each byte that `plain` does not match. */
export function reencode(text: string, plain: RegExp): string {
  return text.replace(/%[\da-f]{2}|./giu, (piece) => {
    const bytes = piece.length === 3 ? [Number.parseInt(piece.slice(1), 16)] : [...utf8(piece)];
    const chars = bytes.map((byte) => String.fromCharCode(byte));
    return chars.map((char) => (plain.test(char) ? char : `%${hex(char.charCodeAt(0), 2).toUpperCase()}`)).join("");
  });
}

/** The path as written if that is a valid encoding, else encoded afresh. */
export function escapedPath({ path }: Url): string {
  return /^[\w.~!$&'()*+,;=:@[\]%/-]*$/.test(path) ? path : reencode(path, /[\w.~$&+,/:;=@-]/);
}
