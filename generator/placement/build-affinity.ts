import * as z from "zod/mini";
import { checkOptions, refuseText } from "../common/arguments.ts";
import { hasErrors, InputError } from "../common/diagnostic.ts";
import { checkShape } from "../config/check-shape.ts";
import { checkAffinityEntry } from "../config/placement.ts";
import { affinityEntriesShape } from "../config/placement-shape.ts";
import { readDomains } from "../config/read-labels.ts";
import { ConfigReader } from "../config/reader.ts";
import { configShape } from "../config/shape.ts";
import { type Affinity, affinityOf } from "./affinity.ts";

/** A test of one node label. */
export type AffinityExpression =
  | { key: string; op: "In" | "NotIn"; values: readonly string[] }
  | { key: string; op: "Exists" | "DoesNotExist"; values?: readonly [] }
  | { key: string; op: "Gt" | "Lt"; values: readonly [`${bigint}`] };

/** An entry as in `placement.workloads`. A node must satisfy one of the Hard entries, not all of them. */
export type AffinityEntry = ({ affinityType: "Hard"; weight?: never } | { affinityType: "Soft"; weight?: number }) &
  ((AffinityExpression & { all?: never }) | { all: readonly AffinityExpression[]; key?: never });

/** A label domain, as in the config's `domains`. */
export interface LabelDomain {
  name: string;
  match?: "suffix" | "subdomain";
  labels?: readonly (string | { name: string; type?: "string" | "integer"; values?: readonly string[] })[];
}

export interface AffinityOptions {
  /** Keys and values are checked against these too. */
  domains?: readonly LabelDomain[];
}

/** The pod affinity of some entries. Throws an `InputError` that names every faulty one. */
export function buildAffinity(entries: readonly AffinityEntry[], options: AffinityOptions = {}): Affinity {
  refuseText({ entries });
  checkOptions(options, { domains: "a list" });
  const { domains } = options;
  const reader = new ConfigReader(() => ({}));
  const shape = z.object({ entries: affinityEntriesShape, domains: configShape.shape.domains });
  const given = checkShape(shape, { value: { entries, domains }, locate: reader.locate }, "affinity-entry");
  const labels = { domains: readDomains(reader, given.domains), deniedLabels: [] };
  for (const [index, entry] of given.entries.entries()) checkAffinityEntry(reader, labels, entry, ["entries", index]);
  if (hasErrors(reader.diagnostics)) {
    throw new InputError(
      ...reader.diagnostics.map((fault) => ({ ...fault, message: `${fault.field}: ${fault.message}` })),
    );
  }
  return affinityOf(given.entries);
}
