import { getOwn } from "../../common/json.ts";
import { Kubernetes } from "../versions.ts";
import { isCreditCard, isIsbn10, isIsbn13 } from "./checksums.ts";
import { parseSchemaDuration } from "./duration.ts";
import { isEmail } from "./email.ts";
import { dns1123LabelErrors, dns1123SubdomainErrors } from "./names.ts";
import { isCidr, isHostname, isIpv4, isIpv6, isMac } from "./network.ts";
import { isBase64, isDate, isDateTime, isUri, isUuid } from "./openapi.ts";

type Checker = (text: string, kubernetes: Kubernetes) => boolean;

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

const NAME_FORMATS = /* @__PURE__ */ new Map<string, Checker>([
  ["k8sshortname", (text) => dns1123LabelErrors(text).length === 0],
  ["k8slongname", (text) => dns1123SubdomainErrors(text).length === 0],
]);

/** The test for a string's `format`, if the server has one. It learnt the formats of names for defaults first. */
export function formatChecker(format: string, kubernetes = new Kubernetes(), isDefault = false): Checker | undefined {
  if (format === "") return undefined;
  const name = format.replaceAll("-", "");
  const knowsNames = kubernetes.has(isDefault ? "nameFormatsOfDefaults" : "nameFormats");
  return FORMATS.get(name) ?? (knowsNames ? NAME_FORMATS.get(name) : undefined);
}

const NUMBER_FORMATS: Record<string, readonly string[]> = { integer: ["int32", "int64"], number: ["float", "double"] };

export function isNumberFormat(type: string, format: string): boolean {
  return getOwn(NUMBER_FORMATS, type)?.includes(format) === true;
}

/** The format that the server holds objects to: the one written, or "" where it drops that. */
export function formatInForce(
  { type, format, intOrString }: { type: string; format: string; intOrString: boolean },
  kubernetes: Kubernetes,
): string {
  if (format === "") return "";
  const isText = !kubernetes.has("typedFormats") || intOrString || type === "" || type === "string";
  return (isText ? formatChecker(format, kubernetes) : isNumberFormat(type, format)) ? format : "";
}
