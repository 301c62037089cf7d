const TIMES = ["2024-01-01T00:00:00Z", "2099-01-01T00:00:00Z"];
const DURATIONS = ["1s", "1m", "1h", "0s", "1000h"];
const URLS = ["https://example.com", "https://example.com/a", "http://example.com", "https://example.com:8443/a?b=c#d"];
const IPS = ["192.0.2.1", "2001:db8::1"];
const CIDRS = ["10.0.0.0/16", "2001:db8::/48", "192.0.2.0/24", "2001:db8::/64"];
const QUANTITIES = ["1", "1Gi", "1m", "0", "1Pi"];
const UUIDS = ["00000000-0000-4000-8000-000000000000"];
const ISBN10 = ["0000000000"];

/** By the name of an OpenAPI format, in lower case and without dashes, or of a CEL function that reads such text. */
const SAMPLES = /* @__PURE__ */ new Map<string, readonly string[]>([
  ["bsonobjectid", ["0".repeat(24)]],
  ["byte", ["YQ==", "Yg=="]],
  ["cidr", CIDRS],
  ["creditcard", ["4111111111111111"]],
  ["date", ["2024-01-01", "2099-01-01"]],
  ["datetime", TIMES],
  ["double", ["1", "0.5"]],
  ["duration", DURATIONS],
  ["email", ["a@example.com", "b@example.com"]],
  ["hexcolor", ["#000000"]],
  ["hostname", ["example.com", "a.example.com"]],
  ["int", ["1", "0", "-1"]],
  ["ip", IPS],
  ["ipv4", ["192.0.2.1", "192.0.2.2"]],
  ["ipv6", ["2001:db8::1", "2001:db8::2"]],
  ["isbn", ISBN10],
  ["isbn10", ISBN10],
  ["isbn13", ["9780000000002"]],
  ["iscidr", CIDRS],
  ["isip", IPS],
  ["isquantity", QUANTITIES],
  ["issemver", ["1.0.0"]],
  ["isurl", URLS],
  ["mac", ["00:00:5e:00:53:01", "00:00:5e:00:53:02"]],
  ["quantity", QUANTITIES],
  ["rgbcolor", ["rgb(0,0,0)"]],
  ["semver", ["1.0.0", "0.0.1", "99.0.0"]],
  ["ssn", ["000-00-0000"]],
  ["timestamp", TIMES],
  ["uri", URLS],
  ["url", URLS],
  ["uuid", UUIDS],
  ["uuid3", ["00000000-0000-3000-8000-000000000000"]],
  ["uuid4", UUIDS],
  ["uuid5", ["00000000-0000-5000-8000-000000000000"]],
]);

export function knownStrings(formatOrFunction: string): readonly string[] {
  return SAMPLES.get(formatOrFunction.replaceAll("-", "").toLowerCase()) ?? [];
}

/** Text that checks on names tend to refuse. */
export const ODD_STRINGS: readonly string[] = ["", "A", "1", "-", "a b", "a.b", "a/b", "a_b", "a-", "!", "é", "a\nb"];
