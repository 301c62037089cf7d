import { dns1035LabelErrors, dns1123SubdomainErrors } from "../../cel/formats/names.ts";
import { parseUrl, percentDecode } from "../../cel/formats/url.ts";
import { forbidden, invalid, invalidFor, required } from "../causes.ts";
import { Place, ROOT } from "../place.ts";
import type { LocatedCause } from "../types.ts";
import type { ClientConfig, DecodedSpec } from "./decoded.ts";
import { checkChoice } from "./names.ts";

const DESIRED_URL = "; desired format: https://host[/path]";
const WEBHOOK = ["spec", "conversion", "webhook"];

export function checkConversion({ conversion, preserveUnknownFields }: DecodedSpec): LocatedCause[] {
  if (!conversion) return [];
  const { strategy = "", webhook: { clientConfig, conversionReviewVersions } = {} } = conversion;
  const place = ROOT.child("spec").child("conversion").child("strategy");
  const client = Place.at("spec.conversion.webhookClientConfig", [...WEBHOOK, "clientConfig"]);
  const reviews = Place.at("spec.conversion.conversionReviewVersions", [...WEBHOOK, "conversionReviewVersions"]);
  const causes = checkChoice(strategy, place, ["None", "Webhook"]);
  if (preserveUnknownFields && strategy !== "None") {
    causes.push(invalid(place, strategy, "must be None if spec.preserveUnknownFields is true"));
  }
  if (strategy === "Webhook") {
    return [...causes, ...checkClient(clientConfig, client), ...checkReviewVersions(conversionReviewVersions, reviews)];
  }
  const needless = "should not be set when strategy is not set to Webhook";
  if (clientConfig) causes.push(forbidden(client, needless));
  if (conversionReviewVersions) causes.push(forbidden(reviews, needless));
  return causes;
}

function checkReviewVersions(versions: string[] | undefined, place: Place): LocatedCause[] {
  if (!versions) return [required(place)];
  const causes = versions.flatMap((version, index) =>
    invalidFor(
      place.entry(index),
      version,
      versions.indexOf(version) < index ? ["duplicate version"] : dns1035LabelErrors(version),
    ),
  );
  if (!versions.includes("v1") && !versions.includes("v1beta1")) {
    causes.push(invalid(place, versions, "must include at least one of v1, v1beta1"));
  }
  return causes;
}

function checkClient(client: ClientConfig | undefined, place: Place): LocatedCause[] {
  if (!client) return [required(place, "required when strategy is set to Webhook")];
  const { url, service } = client;
  if (url !== undefined && !service) return checkUrl(url, place.child("url"));
  if (url === undefined && service) return checkService(service, place.child("service"));
  return [required(place, "exactly one of url or service is required")];
}

function checkUrl(text: string, place: Place): LocatedCause[] {
  const isRelative = !/^[^/?#]*:|^\//.test(text);
  const url = parseUrl(isRelative ? `/${text}` : text);
  if (typeof url === "string") {
    const reason = url.replace(/invalid URI for request$/, "first path segment in URL cannot contain colon");
    return [
      required(place, `url must be a valid URL: ${isRelative ? reason.replace('"/', '"') : reason}${DESIRED_URL}`),
    ];
  }
  const causes: LocatedCause[] = [];
  if (url.scheme !== "https")
    causes.push(invalid(place, url.scheme, `'https' is the only allowed URL scheme${DESIRED_URL}`));
  if (!url.host) causes.push(invalid(place, "", `host must be specified${DESIRED_URL}`));
  if (url.user !== undefined) causes.push(invalid(place, url.user, "user information is not permitted in the URL"));
  if (url.fragment) causes.push(invalid(place, percentDecode(url.fragment), "fragments are not permitted in the URL"));
  if (url.query) causes.push(invalid(place, url.query, "query parameters are not permitted in the URL"));
  return causes;
}

function checkService(service: NonNullable<ClientConfig["service"]>, place: Place): LocatedCause[] {
  const { name, namespace, path = "", port = 443 } = service;
  // The server blames the namespace for a missing name, and the name for a missing namespace.
  const missing = (key: string, blamed: string): LocatedCause =>
    required(Place.at(place.child(blamed).field, place.child(key).path));
  const causes = invalidFor(place.child("path"), path, pathComplaints(path));
  if (!name) causes.push(missing("name", "namespace"));
  if (!namespace) causes.push(missing("namespace", "name"));
  if (port < 1 || port > 65_535) {
    causes.push(invalid(place.child("port"), port, "port is not valid: must be between 1 and 65535, inclusive"));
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
