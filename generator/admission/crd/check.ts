import { badRequest } from "../causes.ts";
import type { CrdCause, LocatedCause } from "../types.ts";
import { DecodeError } from "../wire/copy.ts";
import { type DecodedCrd, decodeCrd } from "./codec.ts";
import { checkConversion } from "./conversion.ts";
import { coded } from "./crd-causes.ts";
import { checkCrdMetadata, checkNames } from "./names.ts";
import type { Terms } from "./terms.ts";
import { checkImmutable } from "./upgrade.ts";
import { checkVersions } from "./versions.ts";

const API_VERSION = "apiextensions.k8s.io/v1";
const KIND = "CustomResourceDefinition";

/** The CRD as the server reads it, or the reason why it cannot. */
export function readCrd(document: unknown): DecodedCrd | LocatedCause {
  const crd = decodeCrd(document);
  if (crd instanceof DecodeError)
    return badRequest(crd.path, `${KIND} in version "v1" cannot be handled as a ${KIND}: ${crd.message}`);
  const { apiVersion = API_VERSION, kind = KIND } = crd;
  if (kind !== KIND) return badRequest(["kind"], `${kind} cannot be handled as a ${KIND}`);
  if (apiVersion === API_VERSION) return crd;
  return badRequest(
    ["apiVersion"],
    `the API version in the data (${apiVersion}) does not match the expected API version (${API_VERSION})`,
  );
}

export function checkDecoded(crd: DecodedCrd, terms: Terms): CrdCause[] {
  const { old, kubernetes } = terms;
  if (old?.metadata.name && crd.metadata.name !== old.metadata.name) {
    const message = `the name of the object (${crd.metadata.name ?? ""}) does not match the name on the URL (${old.metadata.name})`;
    return coded("refused-upgrade", [badRequest(["metadata", "name"], message)]);
  }
  return [
    ...coded("invalid-metadata", checkCrdMetadata(crd, terms)),
    ...coded("invalid-names", checkNames(crd.spec)),
    ...checkVersions(crd.spec, terms),
    ...coded("invalid-conversion", checkConversion(crd.spec, terms)),
    ...coded("refused-upgrade", old ? checkImmutable(crd, old, kubernetes) : []),
  ];
}
