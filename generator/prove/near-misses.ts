import type { Domain, LabelPolicy } from "../config/labels.ts";

/** Any label name will do where the domain is what a case is about. */
const SOME_NAME = "unlisted";

function typoIn(text: string): string {
  return text.slice(0, -1) + (text.endsWith("x") ? "z" : "x");
}

/** Keys that differ from `key` as little as a sloppy comparison would overlook. */
function variantsOf(key: string): [string, string][] {
  const start = key.indexOf("/") + 1;
  const name = key.slice(start);
  const shouted = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  return [
    [typoIn(key), "a typo"],
    [`${key}x`, "a longer name"],
    [key.slice(0, -1), "a shorter name"],
    [key.slice(0, start) + shouted, "a name in another case"],
    [start > 0 ? `sub.${key}` : `example.org/${key}`, start > 0 ? "a subdomain" : "a name with a prefix"],
    [`not${key}`, "a look-alike"],
  ];
}

function domainKeys({ name, labels }: Domain): [string, string][] {
  return [
    // One rule treats all of its labels alike, so the near names of one label stand for those of the rest.
    ...labels.slice(0, 1).flatMap(({ key }) => variantsOf(key)),
    [`${name}/${SOME_NAME}`, "an unlisted label"],
    [`sub.${name}/${SOME_NAME}`, "a subdomain"],
    [name, "the bare domain"],
    [`not${name}/${SOME_NAME}`, "a look-alike"],
    [`${name}.example/${SOME_NAME}`, "a look-alike"],
    [`${typoIn(name)}/${SOME_NAME}`, "a look-alike"],
    [`${name.replace(".", "-")}/${SOME_NAME}`, "a look-alike"],
    [`${name.slice(1).replace(/^[.-]/, "")}/${SOME_NAME}`, "a look-alike"],
    [`example.org/${name}`, "the domain as a name"],
  ];
}

/** The keys worth trying on a kind, each with what it stands for. Their number is linear in that of the labels. */
export function keysToTry({ domains, deniedLabels }: LabelPolicy, kind: string): Map<string, string> {
  const listed = domains
    .flatMap(({ labels }) => labels)
    .map(({ key, except }): [string, string] => [key, except.includes(kind) ? "a dropped label" : "a listed label"]);
  const keys = new Map<string, string>();
  for (const [key, role] of [
    ...deniedLabels.map(({ key }): [string, string] => [key, "a label in deniedLabels"]),
    ...listed,
    ...domains.flatMap(domainKeys),
    ...deniedLabels.flatMap(({ key }) => variantsOf(key)),
  ]) {
    if (key !== "" && !keys.has(key)) keys.set(key, role);
  }
  return keys;
}
