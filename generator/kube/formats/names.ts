import { Kubernetes } from "../versions.ts";
import { byteLength } from "./text.ts";

// Each check gives apimachinery's messages, and none for a valid name.

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;
const QUALIFIED = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const ENDS = "must start and end with an alphanumeric character";

function shape(pattern: string, rule: string, examples: string[]): { fits: RegExp; message: string } {
  const shown = examples.map((example) => `'${example}', `).join(" or ");
  return {
    fits: new RegExp(`^${pattern}$`),
    message: `${rule} (e.g. ${shown}regex used for validation is '${pattern}')`,
  };
}

const label = shape(
  LABEL,
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ${ENDS}`,
  ["my-name", "123-abc"],
);
const subdomain = shape(
  SUBDOMAIN,
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ${ENDS}`,
  ["example.com"],
);
const dns1035 = shape(
  "[a-z]([-a-z0-9]*[a-z0-9])?",
  "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character",
  ["my-name", "abc-123"],
);
const qualified = shape(QUALIFIED, `must consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`, [
  "MyName",
  "my.name",
  "123-abc",
]);
const labelValue = shape(
  `(${QUALIFIED})?`,
  `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`,
  ["MyValue", "my_value", "12345"],
);

function errors(name: string, maxLength: number, { fits, message }: typeof label, unit = "characters"): string[] {
  if (name.length <= maxLength && fits.test(name)) return [];
  const found = byteLength(name) > maxLength ? [`must be no more than ${maxLength} ${unit}`] : [];
  return fits.test(name) ? found : [...found, message];
}

export function dns1123LabelErrors(name: string): string[] {
  return errors(name, 63, subdomain.fits.test(name) ? { ...label, message: "must not contain dots" } : label);
}

export function dns1123SubdomainErrors(name: string): string[] {
  return errors(name, 253, subdomain);
}

export function dns1035LabelErrors(name: string): string[] {
  return errors(name, 63, dns1035);
}

function labelWording(kubernetes = new Kubernetes()): { noun: string; unit: string } {
  return kubernetes.has("labelKeyWording")
    ? { noun: "valid label key", unit: "bytes" }
    : { noun: "qualified name", unit: "characters" };
}

export function labelValueErrors(value: string, kubernetes?: Kubernetes): string[] {
  if (value.length <= 63 && labelValue.fits.test(value)) return [];
  return errors(value, 63, labelValue, labelWording(kubernetes).unit);
}

const VALID_KEY = new RegExp(`^(?:${SUBDOMAIN}/)?${QUALIFIED}$`);

/** A label or annotation key: a name with an optional `prefix/`. */
export function qualifiedNameErrors(key: string, kubernetes?: Kubernetes): string[] {
  if (key.length <= 63 && VALID_KEY.test(key)) return [];
  const { noun, unit } = labelWording(kubernetes);
  const parts = key.split("/");
  if (parts.length > 2) {
    return [`a ${noun} ${qualified.message} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`];
  }
  const name = parts.pop() as string;
  const empty = ["must be non-empty"];
  const ofPrefix = parts.flatMap((prefix) => (prefix === "" ? empty : errors(prefix, 253, subdomain, unit)));
  const ofName = [...(name === "" ? empty : []), ...errors(name, 63, qualified, unit)];
  return [...ofPrefix.map((error) => `prefix part ${error}`), ...ofName.map((error) => `name part ${error}`)];
}

/** What the server checks in place of a name prefix such as `generateName`, which may end in a dash. */
export function maskTrailingDash(prefix: string): string {
  return prefix.length > 1 && prefix.endsWith("-") ? `${prefix.slice(0, -2)}a` : prefix;
}
