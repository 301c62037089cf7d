import { isEmpty, parseFields, printFields } from "../admission/apply/field-set.ts";
import { compareText, type Json, type JsonObject, stringAt, valueAt } from "../common/json.ts";
import type { Owner } from "./types.ts";

export const NO_OWNERS = (): readonly Owner[] => [];

/** An applier is one owner in all versions. An updater is one for each. */
export function isSameOwner(a: Omit<Owner, "fields">, b: Omit<Owner, "fields">): boolean {
  return (
    a.manager === b.manager &&
    a.operation === b.operation &&
    a.subresource === b.subresource &&
    (a.operation === "Apply" || a.apiVersion === b.apiVersion)
  );
}

/** In the server's order, and without those that own nothing. */
export function tidied(owners: readonly Owner[]): Owner[] {
  const keys = ["operation", "time", "manager", "apiVersion", "subresource"] as const;
  return owners
    .filter(({ fields }) => !isEmpty(fields))
    .sort((a, b) => keys.map((key) => compareText(a[key] ?? "", b[key] ?? "")).find(Boolean) ?? 0);
}

export function printOwners(owners: readonly Owner[]): JsonObject[] {
  return owners.map(({ manager, operation, apiVersion, subresource, time, fields }) => ({
    manager,
    operation,
    apiVersion,
    ...(time && { time }),
    fieldsType: "FieldsV1",
    fieldsV1: printFields(fields),
    ...(subresource && { subresource }),
  }));
}

function parseOwner(entry: Json): Owner {
  const text = (key: string): string => stringAt(entry, [key]) ?? "";
  const [operation, apiVersion] = [text("operation"), text("apiVersion")];
  if (operation !== "Apply" && operation !== "Update") throw new SyntaxError("operation must be `Apply` or `Update`");
  if (!apiVersion) throw new SyntaxError("apiVersion must not be empty");
  if (text("fieldsType") !== "FieldsV1") throw new SyntaxError("fieldsType must be `FieldsV1`");
  return {
    manager: text("manager"),
    operation,
    apiVersion,
    subresource: text("subresource"),
    time: stringAt(entry, ["time"]),
    fields: parseFields(valueAt(entry, ["fieldsV1"])),
  };
}

/** Of two entries for one owner, the later counts. */
export function parseOwners(entries: readonly Json[]): Owner[] | SyntaxError {
  try {
    const owners = entries.map(parseOwner);
    return owners.filter((owner) => owners.findLast((other) => isSameOwner(owner, other)) === owner);
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return thrown;
    throw thrown;
  }
}
