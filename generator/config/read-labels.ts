import * as z from "zod/mini";
import type { JsonPath } from "../common/json.ts";
import { entryEnforcer } from "./enforcement.ts";
import { domainError, labelKeyError, labelNameError, labelValueError } from "./label-syntax.ts";
import type { DeniedLabel, Domain, Label } from "./labels.ts";
import type { ConfigReader } from "./reader.ts";
import { described, name, optional, replace } from "./shape-parts.ts";

const except = optional(z.array(name), "The kinds that this entry does not apply to.");

const labelShape = z.strictObject({
  name: described(name, "The part of the key after the domain and its slash."),
  except,
  type: optional(z.enum(["string", "integer"]), "Informs models, placement and enforceValues."),
  values: optional(z.array(z.string()).check(z.minLength(1)), "Informs models, placement and enforceValues."),
});

export const domainShape = z.strictObject({
  name: described(name, "The label domain to restrict, such as karpenter.k8s.aws."),
  match: optional(
    z.enum(["suffix", "subdomain"]),
    "suffix, the default, restricts every prefix that ends with the name; subdomain, the name and its subdomains.",
  ),
  labels: optional(z.array(z.union([name, labelShape])), "The labels that stay allowed in the domain."),
  enforceValues: optional(z.boolean(), "Also add rules for the values and type of each label."),
  replace,
  enforcedBy: entryEnforcer,
});

export const deniedLabelShape = z.lazy(() =>
  z.union([name, z.strictObject({ name, except, replace, enforcedBy: entryEnforcer })]),
);

function refuse(reader: ConfigReader, at: JsonPath, fault: string | undefined): void {
  if (fault) reader.fail("malformed-label", at, fault);
}

function readLabel(
  reader: ConfigReader,
  domain: string,
  written: string | z.infer<typeof labelShape>,
  at: JsonPath,
): Label {
  const { name, except = [], type = "string", values } = typeof written === "string" ? { name: written } : written;
  refuse(reader, typeof written === "string" ? at : [...at, "name"], labelNameError(name));
  for (const [index, value] of values?.entries() ?? []) {
    const mistyped = type === "integer" && !/^\d+$/.test(value);
    const fault = mistyped ? `${JSON.stringify(value)} is no integer, which is this label's type` : undefined;
    refuse(reader, [...at, "values", index], labelValueError(value) ?? fault);
  }
  return { key: `${domain}/${name}`, except, type, values, at };
}

export function readDomains(reader: ConfigReader, written: z.infer<typeof domainShape>[] = []): Domain[] {
  const domains = written.map(({ name, match = "suffix", labels = [], ...flags }, index): Domain => {
    const at = ["domains", index];
    refuse(reader, [...at, "name"], domainError(name));
    const read = labels.map((label, position) => readLabel(reader, name, label, [...at, "labels", position]));
    reader.refuseDuplicates(read, "duplicate-label", ({ key }) => `label ${JSON.stringify(key)}`);
    return {
      name,
      match,
      labels: read,
      enforceValues: flags.enforceValues ?? false,
      replace: flags.replace ?? false,
      at,
    };
  });
  reader.refuseDuplicates(domains, "duplicate-domain", ({ name }) => `domain ${JSON.stringify(name)}`);
  return domains;
}

export function readDeniedLabels(
  reader: ConfigReader,
  written: z.infer<typeof deniedLabelShape>[] = [],
): DeniedLabel[] {
  const denied = written.map((entry, index): DeniedLabel => {
    const at = ["deniedLabels", index];
    const { name, except = [], replace = false } = typeof entry === "string" ? { name: entry } : entry;
    refuse(reader, typeof entry === "string" ? at : [...at, "name"], labelKeyError(name));
    return { key: name, except, replace, at };
  });
  reader.refuseDuplicates(denied, "duplicate-label", ({ key }) => `denied label ${JSON.stringify(key)}`);
  return denied;
}
