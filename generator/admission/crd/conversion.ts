import { dns1035LabelErrors, dns1123SubdomainErrors } from "../../kube/formats/names.ts";
import { parseUrl, percentDecode } from "../../kube/formats/url.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { forbidden, invalid, invalidFor, required } from "../causes.ts";
import { FieldPointer, ROOT } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
import { checkCaBundle } from "./ca-bundle.ts";
import type { ClientConfig, DecodedSpec } from "./decoded.ts";
import { checkChoice } from "./names.ts";
import type { Terms } from "./terms.ts";

const DESIRED_URL = "; desired format: https://host[/path]";
const WEBHOOK = ["spec", "conversion", "webhook"];

export function checkConversion({ conversion, preserveUnknownFields }: DecodedSpec, terms: Terms): LocatedCause[] {
  if (!conversion) return [];
  const { strategy = "", webhook: { clientConfig, conversionReviewVersions } = {} } = conversion;
  const pointer = ROOT.child("spec").child("conversion").child("strategy");
  const client = FieldPointer.at("spec.conversion.webhookClientConfig", [...WEBHOOK, "clientConfig"]);
  const reviews = FieldPointer.at("spec.conversion.conversionReviewVersions", [...WEBHOOK, "conversionReviewVersions"]);
  const causes = checkChoice(strategy, pointer, ["None", "Webhook"]);
  if (preserveUnknownFields && strategy !== "None") {
    causes.push(invalid(pointer, strategy, "must be None if spec.preserveUnknownFields is true"));
  }
  if (strategy === "Webhook") {
    return [
      ...causes,
      ...checkClient(clientConfig, client, terms.kubernetes),
      ...(terms.waived.has("caBundle") ? [] : checkCaBundle(clientConfig?.caBundle, client.child("caBundle"))),
      ...checkReviewVersions(conversionReviewVersions, reviews, terms),
    ];
  }
  const needless = "should not be set when strategy is not set to Webhook";
  if (clientConfig) causes.push(forbidden(client, needless));
  if (conversionReviewVersions) causes.push(forbidden(reviews, needless));
  return causes;
}

export function isKnownReviewVersion(version: string): boolean {
  return version === "v1" || version === "v1beta1";
}

function checkReviewVersions(versions: string[] | undefined, pointer: FieldPointer, { waived }: Terms): LocatedCause[] {
  if (!versions) return [required(pointer)];
  const causes = versions.flatMap((version, index) =>
    invalidFor(
      pointer.entry(index),
      version,
      versions.indexOf(version) < index ? ["duplicate version"] : dns1035LabelErrors(version),
    ),
  );
  if (!versions.some(isKnownReviewVersion) && !waived.has("knownReviewVersion")) {
    causes.push(invalid(pointer, versions, "must include at least one of v1, v1beta1"));
  }
  return causes;
}

function checkClient(client: ClientConfig | undefined, pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  if (!client) return [required(pointer, "required when strategy is set to Webhook")];
  const { url, service } = client;
  if (url !== undefined && !service) return checkUrl(url, pointer.child("url"), kubernetes);
  if (url === undefined && service) return checkService(service, pointer.child("service"));
  return [required(pointer, "exactly one of url or service is required")];
}

function checkUrl(text: string, pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  const isRelative = !/^[^/?#]*:|^\//.test(text);
  const url = parseUrl(isRelative ? `/${text}` : text, kubernetes);
  if (typeof url === "string") {
    const reason = url.replace(/invalid URI for request$/, "first path segment in URL cannot contain colon");
    return [
      required(pointer, `url must be a valid URL: ${isRelative ? reason.replace('"/', '"') : reason}${DESIRED_URL}`),
    ];
  }
  const causes: LocatedCause[] = [];
  if (url.scheme !== "https")
    causes.push(invalid(pointer, url.scheme, `'https' is the only allowed URL scheme${DESIRED_URL}`));
  if (!url.host) causes.push(invalid(pointer, "", `host must be specified${DESIRED_URL}`));
  if (url.user !== undefined) causes.push(invalid(pointer, url.user, "user information is not permitted in the URL"));
  if (url.fragment)
    causes.push(invalid(pointer, percentDecode(url.fragment), "fragments are not permitted in the URL"));
  if (url.query) causes.push(invalid(pointer, url.query, "query parameters are not permitted in the URL"));
  return causes;
}

function checkService(service: NonNullable<ClientConfig["service"]>, pointer: FieldPointer): LocatedCause[] {
  const { name, namespace, path = "", port = 443 } = service;
  // The server blames the namespace for a missing name, and the name for a missing namespace.
  const missing = (key: string, blamed: string): LocatedCause =>
    required(FieldPointer.at(pointer.child(blamed).field, pointer.child(key).path));
  const causes = invalidFor(pointer.child("path"), path, pathComplaints(path));
  if (!name) causes.push(missing("name", "namespace"));
  if (!namespace) causes.push(missing("namespace", "name"));
  if (port < 1 || port > 65_535) {
    causes.push(invalid(pointer.child("port"), port, "port is not valid: must be between 1 and 65535, inclusive"));
  }
  return causes;
}

function pathComplaints(path: string): string[] {
  if (path === "" || path === "/") return [];
  const segments = path.slice(1).replace(/\/$/, "").split("/");
  return [
    ...(path.startsWith("/") ? [] : ["must start with a '/'"]),
    ...segments.flatMap((segment, index) =>
      segment === ""
        ? [`segment[${index}] may not be empty`]
        : dns1123SubdomainErrors(segment).map((complaint) => `segment[${index}]: ${complaint}`),
    ),
  ];
}
