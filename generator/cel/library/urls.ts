import { isUri } from "../../kube/formats/openapi.ts";
import {
  BAD_ESCAPE,
  cut,
  escapedPath,
  parseRequestUri,
  parseUrl,
  percentDecode,
  reencode,
  type Url,
} from "../../kube/formats/url.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { scale } from "../cost/size.ts";
import { BuiltMap, listOf } from "../runtime/collections.ts";
import { BOOL, type CelType, listType, mapType, STRING } from "../types.ts";
import { CelError, type Value } from "../values.ts";
import { func, LibraryValue, method, notConverted, type Overload, type Price } from "./declare.ts";
import { PER_CHAR, reading } from "./prices.ts";

const URL_TYPE: CelType = { kind: "opaque", name: "kubernetes.URL" };

class UrlValue extends LibraryValue {
  readonly url: Url;
  constructor(url: Url) {
    super();
    this.url = url;
  }
  get typeName(): string {
    return "kubernetes.URL";
  }
  sameAs(other: UrlValue): boolean {
    return canonical(this.url) === canonical(other.url);
  }
  override toString(): string {
    return canonical(this.url);
  }
  override bare(): Value {
    return notConverted("*url.URL", String(this));
  }
}

/** The text that Go would write for the URL. */
function canonical(url: Url): string {
  const { scheme, opaque, host, query, fragment } = url;
  const user =
    url.user === undefined
      ? ""
      : `${cut(url.user, ":")
          .map((part = "") => reencode(part, /[\w.~$&+,;=-]/))
          .join(":")}@`;
  const authority = host !== undefined && (host || user || url.path) ? `//${user}${host}` : "";
  const hash = /^[\w.~!$&'()*+,;=:@[\]%/?-]*$/.test(fragment) ? fragment : reencode(fragment, /[\w.~$&+,/:;=?@!()*-]/);
  const tail = (query === undefined ? "" : `?${query}`) + (hash && `#${hash}`);
  return (scheme && `${scheme}:`) + (opaque || authority + escapedPath(url)) + tail;
}

function toUrl(text: string, kubernetes: Kubernetes): Value {
  const request = parseRequestUri(text, kubernetes);
  const url = typeof request === "string" ? request : parseUrl(text, kubernetes);
  return typeof url === "string"
    ? new CelError(`URL parse error during conversion from string: ${url}`)
    : new UrlValue(url);
}

function hostAndPort({ host = "" }: Url): [string, string] {
  const port = /:\d*$/.exec(host)?.[0] ?? "";
  return [host.slice(0, host.length - port.length).replace(/^\[(.*)]$/s, "$1"), port.slice(1)];
}

/** A pair with a semicolon or a bad escape is left out. */
function queryOf({ url }: UrlValue): Value {
  const lists = new Map<string, string[]>();
  for (const pair of url.query?.split("&") ?? []) {
    if (pair === "" || pair.includes(";") || BAD_ESCAPE.test(pair)) continue;
    const [key = "", value = ""] = cut(pair, "=").map((part = "") => percentDecode(part.replaceAll("+", " ")));
    if (!lists.get(key)?.push(value)) lists.set(key, [value]);
  }
  const map = new BuiltMap();
  for (const [key, values] of lists) map.set(key, listOf(values));
  return map;
}

const PARTS: Record<string, (url: Url) => string> = {
  getScheme: (url) => url.scheme,
  getHost: (url) => url.host ?? "",
  getHostname: (url) => hostAndPort(url)[0],
  getPort: (url) => hostAndPort(url)[1],
  getEscapedPath: escapedPath,
};

const PARSE: Price = {
  ...reading(1),
  estimate: ({ size, kubernetes }) => ({
    cost: scale(size(0).max, PER_CHAR),
    size: kubernetes.has("celLibraryValueCosts") ? size(0) : undefined,
  }),
};

export const URLS: Overload[] = [
  func("url", [STRING], URL_TYPE, toUrl, { price: PARSE, takesVersion: true }),
  func("isURL", [STRING], BOOL, isUri, { takesVersion: true }),
  ...Object.entries(PARTS).map(([name, read]) => method(name, [URL_TYPE], STRING, ({ url }: UrlValue) => read(url))),
  method("getQuery", [URL_TYPE], mapType(STRING, listType(STRING)), queryOf),
];
