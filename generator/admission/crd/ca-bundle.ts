import { isBase64 } from "../../kube/formats/openapi.ts";
import { invalid } from "../causes.ts";
import type { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";

const PEM_BLOCK = /^-----BEGIN ([^\n]*)-----[ \t\r]*\n([^-]*)^-----END \1-----[ \t\r]*$/gm;
const SEQUENCE = 0x30;

/** Only the outermost DER element is read: a sequence that spans the bytes. */
function looksLikeCertificate(der: string): boolean {
  const first = der.charCodeAt(1);
  const start = 2 + (first & 0x7f);
  const length = [...der.slice(2, start)].reduce((sum, byte) => sum * 256 + byte.charCodeAt(0), 0);
  return der.charCodeAt(0) === SEQUENCE && first > 0x80 && start + length === der.length;
}

function complaintAbout(pem: string): string | undefined {
  const blocks = [...pem.matchAll(PEM_BLOCK)]
    .map(([, type, body = ""]) => ({ type, digits: body.replace(/\s/g, "") }))
    .filter(({ digits }) => digits === "" || isBase64(digits));
  const certificates = blocks.filter(({ type }) => type === "CERTIFICATE");
  if (certificates.some(({ digits }) => looksLikeCertificate(atob(digits)))) return undefined;
  if (certificates.length > 0) return "failed to parse certificate: x509: malformed certificate";
  return blocks.length > 0 && /-----\r?\n?$/.test(pem)
    ? "no valid certificate authority data seen"
    : "unable to parse bytes as PEM block";
}

/** A placeholder such as `Cg==` passes when a CRD is created, but not once it is established. */
export function checkCaBundle(bundle: string | undefined, pointer: FieldPointer): LocatedCause[] {
  const complaint = bundle && complaintAbout(atob(bundle));
  return complaint ? [invalid(pointer, bundle, `unable to load root certificates: ${complaint}`)] : [];
}
