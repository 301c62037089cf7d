import {
  dns1035LabelErrors,
  dns1123LabelErrors,
  dns1123SubdomainErrors,
  labelValueErrors,
  maskTrailingDash,
  qualifiedNameErrors,
} from "../../kube/formats/names.ts";
import { isBase64, isDate, isDateTime, isUuid } from "../../kube/formats/openapi.ts";
import { parseRequestUri } from "../../kube/formats/url.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { scale } from "../cost/size.ts";
import { listOf, NONE } from "../runtime/collections.ts";
import { type CelType, listType, optionalType, STRING } from "../types.ts";
import { Optional, type Value } from "../values.ts";
import { func, LibraryValue, method, type Overload, type Price, since } from "./declare.ts";
import { PER_CHAR, patternCost, sizeOf } from "./prices.ts";

const FORMAT: CelType = { kind: "opaque", name: "kubernetes.NamedFormat" };

type Check = (text: string, kubernetes: Kubernetes) => string[];

class Format extends LibraryValue {
  readonly errors: Check;
  /** It is priced as a pattern of this length. */
  readonly patternSize: number;
  constructor(errors: Check, patternSize: number) {
    super();
    this.errors = errors;
    this.patternSize = patternSize;
  }
  get typeName(): string {
    return "kubernetes.NamedFormat";
  }
  sameAs(other: Format): boolean {
    return other === this;
  }
}

function asPrefix(errors: Check): Check {
  return (text, kubernetes) => errors(maskTrailingDash(text), kubernetes);
}

function unless(test: (text: string) => boolean, message: string): Check {
  return (text) => (test(text) ? [] : [message]);
}

const FORMATS = new Map([
  ["dns1123Label", new Format(dns1123LabelErrors, 30)],
  ["dns1123Subdomain", new Format(dns1123SubdomainErrors, 60)],
  ["dns1035Label", new Format(dns1035LabelErrors, 30)],
  ["qualifiedName", new Format(qualifiedNameErrors, 60)],
  ["dns1123LabelPrefix", new Format(asPrefix(dns1123LabelErrors), 30)],
  ["dns1123SubdomainPrefix", new Format(asPrefix(dns1123SubdomainErrors), 60)],
  ["dns1035LabelPrefix", new Format(asPrefix(dns1035LabelErrors), 30)],
  ["labelValue", new Format(labelValueErrors, 40)],
  [
    "uri",
    new Format(
      (text, kubernetes) => [parseRequestUri(text, kubernetes)].filter((result) => typeof result === "string"),
      1103,
    ),
  ],
  ["uuid", new Format(unless(isUuid, "does not match the UUID format"), 70)],
  ["byte", new Format(unless(isBase64, "invalid base64"), 84)],
  ["date", new Format(unless(isDate, "invalid date"), 71)],
  ["datetime", new Format(unless(isDateTime, "invalid datetime"), 71)],
]);

function validate(format: Format, text: string, kubernetes: Kubernetes): Value {
  const errors = format.errors(text, kubernetes);
  return errors.length === 0 ? NONE : new Optional(listOf(errors));
}

const VALIDATE: Price = {
  estimate: (call) => ({ cost: scale(scale(call.size(1).max, PER_CHAR), 32) }),
  actual: (format, text) => (format instanceof Format ? patternCost(sizeOf(text), format.patternSize) : 1),
};

export const NAMED_FORMATS: Overload[] = since("celNamedFormats", [
  ...[...FORMATS].map(([name, format]) => func(`format.${name}`, [], FORMAT, () => format)),
  func("format.named", [STRING], optionalType(FORMAT), (name: string) => new Optional(FORMATS.get(name))),
  method("validate", [FORMAT, STRING], optionalType(listType(STRING)), validate, {
    price: VALIDATE,
    takesVersion: true,
  }),
]);
