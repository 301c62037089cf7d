import { hasFeature } from "../versions.ts";
import { isCreditCard, isIsbn10, isIsbn13 } from "./checksums.ts";
import { parseSchemaDuration } from "./duration.ts";
import { isEmail } from "./email.ts";
import { dns1123LabelErrors, dns1123SubdomainErrors } from "./names.ts";
import { isCidr, isHostname, isIpv4, isIpv6, isMac } from "./network.ts";
import { isBase64, isDate, isDateTime, isUri, isUuid } from "./openapi.ts";

type Checker = (text: string) => boolean;

const RGB = /^rgb\([ \t\n\f\r]*(\d+)[ \t\n\f\r]*,[ \t\n\f\r]*(\d+)[ \t\n\f\r]*,[ \t\n\f\r]*(\d+)[ \t\n\f\r]*\)$/;

function isRgb(text: string): boolean {
  const channels = RGB.exec(text)?.slice(1);
  return channels?.every((digits) => Number(digits) < 256 && String(Number(digits)) === digits) ?? false;
}

function uuidOf(versionAndVariant: RegExp): Checker {
  return (text) => isUuid(text) && versionAndVariant.test(text.replaceAll("-", "").slice(12));
}

/** By name without dashes, which is how the server looks a format up. */
const FORMATS = /* @__PURE__ */ new Map<string, Checker>([
  ["bsonobjectid", (text) => /^[0-9a-f]{24}$/i.test(text)],
  ["byte", isBase64],
  ["cidr", isCidr],
  ["creditcard", isCreditCard],
  ["date", isDate],
  ["datetime", isDateTime],
  ["duration", (text) => typeof parseSchemaDuration(text) === "bigint"],
  ["email", isEmail],
  ["hexcolor", (text) => /^#?(?:[0-9a-f]{3}){1,2}$/i.test(text)],
  ["hostname", isHostname],
  ["ipv4", isIpv4],
  ["ipv6", isIpv6],
  ["isbn", (text) => isIsbn10(text) || isIsbn13(text)],
  ["isbn10", isIsbn10],
  ["isbn13", isIsbn13],
  ["mac", isMac],
  ["password", () => true],
  ["rgbcolor", isRgb],
  ["ssn", (text) => /^\d{3}[- ]\d\d[- ]\d{4}$/.test(text)],
  ["uri", isUri],
  ["uuid", isUuid],
  ["uuid3", /* @__PURE__ */ uuidOf(/^3/)],
  ["uuid4", /* @__PURE__ */ uuidOf(/^4...[89ab]/i)],
  ["uuid5", /* @__PURE__ */ uuidOf(/^5...[89ab]/i)],
]);

/** 1.34 holds a schema's defaults to these, but not yet objects. */
const FORMATS_OF_DEFAULTS = /* @__PURE__ */ new Map<string, Checker>([
  ["k8sshortname", (text) => dns1123LabelErrors(text).length === 0],
  ["k8slongname", (text) => dns1123SubdomainErrors(text).length === 0],
]);

/** The test for a `format`, if the server has one. `defaultOn` is the minor, where a schema's default is judged. */
export function formatChecker(format: string, defaultOn = 0): Checker | undefined {
  if (format === "") return undefined;
  const name = format.replaceAll("-", "");
  return (
    FORMATS.get(name) ?? (hasFeature(defaultOn, "nameFormatsOfDefaults") ? FORMATS_OF_DEFAULTS.get(name) : undefined)
  );
}
