import { sharedStructuralOf } from "../../../crd/structural.ts";
import { forbidden, invalid } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { CrdCause, LocatedCause } from "../../types.ts";
import { checkBudgets } from "../cost/budgets.ts";
import { coded } from "../crd-causes.ts";
import { type DecodedSchema, KEYWORDS } from "../decoded.ts";
import { dumpSchema } from "../dump.ts";
import type { Terms } from "../terms.ts";
import { checkDefaults } from "./defaults.ts";
import { checkNodes } from "./nodes.ts";
import { checkStructure } from "./structure.ts";
import { findUnsupported } from "./unsupported.ts";

const ALLOWED_BESIDE_STATUS =
  "Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum MaxLength MinLength Pattern MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example XPreserveUnknownFields XValidations";

/** Checks one version's schema. As in the server, its defaults wait for a sound structure, and its rules for both. */
export function checkSchema(root: DecodedSchema, pointer: FieldPointer, hasStatus: boolean, terms: Terms): CrdCause[] {
  const { kubernetes, waived, isKnownStructural = false } = terms;
  const needsStructure = !isKnownStructural && !waived.has("structure");
  const unsupported = needsStructure ? findUnsupported(root) : undefined;
  const ofStructure = needsStructure && !unsupported ? checkStructure(root, pointer, kubernetes) : [];
  const isStructural = isKnownStructural || (needsStructure && !unsupported && ofStructure.length === 0);
  const ofDefaults = isStructural ? checkDefaults(sharedStructuralOf(root, kubernetes), pointer, terms) : [];
  const nodes = checkNodes(root, pointer, isStructural && ofDefaults.length === 0 && !waived.has("rules"), terms);
  const causes = [
    ...coded("invalid-schema", hasStatus ? checkRootBesideStatus(root, pointer) : []),
    ...coded(
      "invalid-schema",
      root.nullable ? [forbidden(pointer.child("nullable"), "nullable cannot be true at the root")] : [],
    ),
    ...coded("invalid-schema", ofStructure),
    ...coded("invalid-default", ofDefaults),
    ...nodes.causes,
    ...checkBudgets(nodes.expressions, pointer, kubernetes, terms.unchangedSchemas.has(root)),
  ];
  if (causes.length > 0 || !unsupported) return causes;
  return coded("invalid-schema", [invalid(pointer.pointing(...unsupported.path), "", unsupported.detail)]);
}

/** A status is validated apart from the rest, so the root may have no keyword that would tie the two together. */
function checkRootBesideStatus(root: DecodedSchema, pointer: FieldPointer): LocatedCause[] {
  const allowed = ALLOWED_BESIDE_STATUS.split(" ");
  const where = "at the root of the schema if the status subresource is enabled";
  for (const [keyword, goName] of KEYWORDS) {
    if (root[keyword] === undefined) continue;
    if (keyword === "type" && root.type !== "object") {
      return [invalid(pointer.child("type"), root.type as string, `only "object" is allowed as the type ${where}`)];
    }
    if (!allowed.includes(goName)) {
      return [
        invalid(
          pointer.pointing(keyword),
          dumpSchema(root),
          `only [${ALLOWED_BESIDE_STATUS}] fields are allowed ${where}`,
        ),
      ];
    }
  }
  return [];
}
