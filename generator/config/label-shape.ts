import * as z from "zod/mini";
import { described, name, optional, replace } from "./shape-parts.ts";

const except = optional(z.array(name), "The kinds that this entry does not apply to.");

const label = z.strictObject({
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
  labels: optional(z.array(z.union([name, label])), "The labels that stay allowed in the domain."),
  enforceValues: optional(z.boolean(), "Also add rules for the values and type of each label."),
  replace,
});

export const deniedLabelShape = z.lazy(() => z.union([name, z.strictObject({ name, except, replace })]));
