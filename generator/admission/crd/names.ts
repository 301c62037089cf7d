import { getOwn } from "../../common/json.ts";
import { dns1035LabelErrors, dns1123SubdomainErrors } from "../../kube/formats/names.ts";
import { parseRequestUri } from "../../kube/formats/url.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { invalid, invalidFor, notSupported, required } from "../causes.ts";
import { type FieldPointer, ROOT } from "../field-pointer.ts";
import { checkMetadata, generatedName, type NameRule, pathSegmentName, subdomainName } from "../metadata/check.ts";
import type { Metadata } from "../metadata/codec.ts";
import { kindComplaints } from "../metadata/embedded.ts";
import type { LocatedCause } from "../types.ts";
import type { DecodedCrd } from "./codec.ts";
import type { DecodedSpec } from "./decoded.ts";
import type { Terms } from "./terms.ts";

const APPROVAL = "api-approved.kubernetes.io";
const APPROVAL_POLICY = "see https://github.com/kubernetes/enhancements/pull/1111";

function joined(complaints: string[]): string[] {
  return complaints.length > 0 ? [complaints.join(",")] : [];
}

export function checkLabel(name: string, pointer: FieldPointer): LocatedCause[] {
  return invalidFor(pointer, name, joined(dns1035LabelErrors(name)));
}

export function checkChoice(value: string, pointer: FieldPointer, choices: readonly string[]): LocatedCause[] {
  if (value === "") return [required(pointer)];
  return choices.includes(value) ? [] : [notSupported(pointer, value, choices)];
}

export function checkCrdMetadata({ metadata, spec }: DecodedCrd, { kubernetes, old }: Terms): LocatedCause[] {
  const nameRule: NameRule = (name, isPrefix) => [
    ...subdomainName(name, isPrefix),
    ...(name === `${spec.names.plural}.${spec.group}` ? [] : ['must be spec.names.plural+"."+spec.group']),
  ];
  const name = metadata.name ?? (metadata.generateName ? generatedName(metadata.generateName) : "");
  const pointer = ROOT.child("metadata");
  const isProtected = /(?:^|\.)(?:k8s|kubernetes)\.io$/.test(spec.group);
  const ofApproval = isProtected ? checkApproval(metadata, kubernetes) : [];
  const isAsBefore = old && checkApproval(old.metadata, kubernetes)[0]?.reason === ofApproval[0]?.reason;
  return [
    ...checkMetadata(
      { ...metadata, name, namespace: "", generation: 0 },
      pointer,
      old ? pathSegmentName : nameRule,
      kubernetes,
    ),
    ...(isAsBefore ? [] : ofApproval),
  ];
}

function checkApproval({ annotations }: Metadata, kubernetes: Kubernetes): LocatedCause[] {
  const approval = getOwn(annotations, APPROVAL);
  const pointer = ROOT.child("metadata").child("annotations").entry(APPROVAL);
  const demand = `protected groups must have approval annotation "${APPROVAL}"`;
  if (!approval) return [required(pointer, `${demand}, ${APPROVAL_POLICY}`)];
  const url = parseRequestUri(approval, kubernetes);
  if (approval.startsWith("unapproved") || (typeof url !== "string" && url.scheme && url.host)) return [];
  return [
    invalid(
      pointer,
      approval,
      `${demand} with either a URL or a reason starting with "unapproved", ${APPROVAL_POLICY}`,
    ),
  ];
}

function checkGroup(group: string, pointer: FieldPointer): LocatedCause[] {
  if (group === "") return [required(pointer)];
  const complaints = joined(dns1123SubdomainErrors(group));
  if (complaints.length === 0 && !group.includes(".")) complaints.push("should be a domain with at least one dot");
  return invalidFor(pointer, group, complaints);
}

function checkKind(kind: string, pointer: FieldPointer): LocatedCause[] {
  return invalidFor(pointer, kind, kindComplaints(kind));
}

/** The group, the scope and `spec.names`. */
export function checkNames({ group, scope, names }: DecodedSpec): LocatedCause[] {
  const spec = ROOT.child("spec");
  const pointer = spec.child("names");
  const { kind, plural, singular = kind.toLowerCase(), listKind = kind && `${kind}List` } = names;
  const present = (key: string, name: string, check: typeof checkLabel): LocatedCause[] =>
    name ? check(name, pointer.child(key)) : [required(pointer.child(key))];
  const each = (key: "shortNames" | "categories"): LocatedCause[] =>
    (names[key] ?? []).flatMap((name, index) => checkLabel(name, pointer.child(key).entry(index)));
  return [
    ...checkGroup(group, spec.child("group")),
    ...checkChoice(scope, spec.child("scope"), ["Cluster", "Namespaced"]),
    ...present("plural", plural, checkLabel),
    ...present("singular", singular, checkLabel),
    ...present("kind", kind, checkKind),
    ...present("listKind", listKind, checkKind),
    ...(kind && kind === listKind
      ? [invalid(pointer.child("listKind"), kind, "kind and listKind may not be the same")]
      : []),
    ...each("shortNames"),
    ...each("categories"),
  ];
}
