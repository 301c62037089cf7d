import type { JsonPath } from "../common/json.ts";
import { domainError, labelKeyError, labelNameError, labelValueError } from "./label-syntax.ts";
import type { DeniedLabel, Domain, Label } from "./labels.ts";
import type { ConfigReader } from "./reader.ts";
import type { ConfigFile } from "./shape.ts";

type WrittenLabel = NonNullable<NonNullable<ConfigFile["domains"]>[number]["labels"]>[number];

function refuse(reader: ConfigReader, at: JsonPath, fault: string | undefined): void {
  if (fault) reader.fail("malformed-label", at, fault);
}

function readLabel(reader: ConfigReader, domain: string, written: WrittenLabel, at: JsonPath): Label {
  const { name, except = [], type = "string", values } = typeof written === "string" ? { name: written } : written;
  refuse(reader, typeof written === "string" ? at : [...at, "name"], labelNameError(name));
  for (const [index, value] of values?.entries() ?? []) {
    const mistyped = type === "integer" && !/^\d+$/.test(value);
    const fault = mistyped ? `${JSON.stringify(value)} is no integer, which is this label's type` : undefined;
    refuse(reader, [...at, "values", index], labelValueError(value) ?? fault);
  }
  return { key: `${domain}/${name}`, except, type, values, at };
}

export function readDomains(reader: ConfigReader, written: ConfigFile["domains"] = []): Domain[] {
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

export function readDeniedLabels(reader: ConfigReader, written: ConfigFile["deniedLabels"] = []): DeniedLabel[] {
  const denied = written.map((entry, index): DeniedLabel => {
    const at = ["deniedLabels", index];
    const { name, except = [], replace = false } = typeof entry === "string" ? { name: entry } : entry;
    refuse(reader, typeof entry === "string" ? at : [...at, "name"], labelKeyError(name));
    return { key: name, except, replace, at };
  });
  reader.refuseDuplicates(denied, "duplicate-label", ({ key }) => `denied label ${JSON.stringify(key)}`);
  return denied;
}
