import type { Json } from "../common/json.ts";
import { isNumber } from "../kube/numbers.ts";
import type { Structural } from "./structural.ts";

function fitsType(value: Json, { type, intOrString, nullable }: Structural): boolean {
  if (value === null) return nullable;
  const own = Array.isArray(value) ? "array" : isNumber(value) ? "number" : typeof value;
  const isInteger = own === "number" && Number.isInteger(Number(value));
  if (intOrString) return isInteger || own === "string";
  return type === "" || type === own || (type === "integer" && isInteger);
}

/** The scalars that pass both a node's `enum` and its type. None if it has no enum, or if lists or objects pass too. */
export function possibleMembers(node: Structural): Json[] | undefined {
  const members = [...new Set(node.enum)].filter((member) => fitsType(member, node));
  return node.enum.length > 0 && members.every((member) => typeof member !== "object" || member === null)
    ? members
    : undefined;
}
