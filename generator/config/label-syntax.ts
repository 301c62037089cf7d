import { dns1123SubdomainErrors, labelValueErrors, qualifiedNameErrors } from "../kube/formats/names.ts";

const NAME_SYNTAX = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

function tidyName(name: string): string {
  return name
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 63)
    .replace(/^[_.-]+|[_.-]+$/g, "");
}

function tidyDomain(domain: string): string {
  const parts = domain.toLowerCase().split(".");
  return parts
    .map((part) => part.replace(/[^a-z\d]+/g, "-").replace(/^-|-$/g, ""))
    .filter(Boolean)
    .join(".");
}

function syntaxMessage(what: string, text: string, syntax: string, repaired: string): string {
  const suggestion = repaired && repaired !== text ? `; did you mean ${JSON.stringify(repaired)}?` : "";
  return `${JSON.stringify(text)} is not a valid ${what} (${syntax})${suggestion}`;
}

export function domainError(domain: string): string | undefined {
  if (dns1123SubdomainErrors(domain).length === 0) return undefined;
  return syntaxMessage("domain", domain, 'lower-case letters, digits, "-" and ".", as in DNS', tidyDomain(domain));
}

/** For an entry of a domain's `labels`, which leaves the domain out. */
export function labelNameError(name: string): string | undefined {
  if (!name.includes("/") && qualifiedNameErrors(name).length === 0) return undefined;
  const syntax = name.includes("/") ? "write it without the domain" : NAME_SYNTAX;
  return syntaxMessage("label name", name, syntax, tidyName(name.split("/").findLast(Boolean) ?? ""));
}

export function labelKeyError(key: string): string | undefined {
  if (qualifiedNameErrors(key).length === 0) return undefined;
  const slash = key.indexOf("/");
  const repaired = [tidyDomain(key.slice(0, Math.max(slash, 0))), tidyName(key.slice(slash + 1))];
  return syntaxMessage(
    "label key",
    key,
    `an optional DNS name and "/", then ${NAME_SYNTAX}`,
    repaired.filter(Boolean).join("/"),
  );
}

export function labelValueError(value: string): string | undefined {
  return labelValueErrors(value).length === 0
    ? undefined
    : syntaxMessage("label value", value, NAME_SYNTAX, tidyName(value));
}
