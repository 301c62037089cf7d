import { structuralOf } from "../../crd/structural.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { invalid } from "../causes.ts";
import { ROOT } from "../field-pointer.ts";
import { checkMetadataUpdate } from "../metadata/check.ts";
import type { LocatedCause } from "../types.ts";
import { checkCaBundle } from "./ca-bundle.ts";
import type { DecodedCrd } from "./codec.ts";
import { isKnownReviewVersion } from "./conversion.ts";
import { type DecodedSchema, isFilled, sameSchema } from "./decoded.ts";
import { hasUnprunedDefault } from "./schema/defaults.ts";
import { checkItemIdentity, checkSetItems } from "./schema/list-types.ts";
import { hasUnknownType } from "./schema/nodes.ts";
import { checkStructure } from "./schema/structure.ts";
import { everySchema, rootsOf } from "./schema/subschemas.ts";
import { findUnsupported } from "./schema/unsupported.ts";
import type { Requirement, Terms } from "./terms.ts";
import { isShared } from "./versions.ts";

function hasBadCaBundle({ spec }: DecodedCrd): boolean {
  return checkCaBundle(spec.conversion?.webhook?.clientConfig?.caBundle, ROOT).length > 0;
}

/** As its status says. Without one it is, unless its `caBundle` would have kept it from that. */
function isEstablished(crd: DecodedCrd, kubernetes: Kubernetes): boolean {
  const condition = crd.status?.conditions?.find(({ type }) => type === "Established");
  return condition ? condition.status === "True" : !(kubernetes.has("caBundleCheck") && hasBadCaBundle(crd));
}

function needsStructure(schema: DecodedSchema): boolean {
  return (
    schema.default !== undefined ||
    Object.entries(schema).some(
      ([key, value]) => key.startsWith("x-kubernetes-") && key !== "x-kubernetes-map-type" && isFilled(value),
    )
  );
}

function waivedBy(old: DecodedCrd, { spec }: DecodedCrd, kubernetes: Kubernetes): Set<Requirement> {
  const roots = rootsOf(old.spec);
  const nodes = roots.flatMap(everySchema);
  const structural = roots.filter(
    (root) => !findUnsupported(root) && checkStructure(root, ROOT, kubernetes).length === 0,
  );
  const reviewVersions = old.spec.conversion?.webhook?.conversionReviewVersions;
  const isWaived: Partial<Record<Requirement, boolean | undefined>> = {
    atomicSetItems: nodes.some((node) => checkSetItems(node, ROOT).length > 0),
    caBundle: !kubernetes.has("caBundleCheck") || !isEstablished(old, kubernetes) || hasBadCaBundle(old),
    identifiableItems: nodes.some((node) => checkItemIdentity(node, ROOT).length > 0),
    knownReviewVersion: reviewVersions && !reviewVersions.some(isKnownReviewVersion),
    knownTypes: nodes.some(hasUnknownType),
    prunedDefaults: structural.some((root) => hasUnprunedDefault(structuralOf(root))),
    pruning: old.spec.preserveUnknownFields,
    schemas: roots.length < (old.spec.versions?.length ?? 0),
    structure:
      structural.length < roots.length &&
      spec.preserveUnknownFields &&
      !rootsOf(spec).flatMap(everySchema).some(needsStructure),
  };
  return new Set((Object.keys(isWaived) as Requirement[]).filter((requirement) => isWaived[requirement]));
}

/** A schema that all the installed versions share counts as installed for a new version too. */
function unchangedSchemas({ spec: { versions = [] } }: DecodedCrd, crd: DecodedCrd): Set<DecodedSchema> {
  const shared = isShared(versions, "schema") ? versions[0] : undefined;
  return new Set(
    crd.spec.versions?.flatMap(({ name, schema }) => {
      const installed = shared ?? versions.find((version) => version.name === name);
      const root = schema?.openAPIV3Schema;
      return root && sameSchema(root, installed?.schema?.openAPIV3Schema) ? [root] : [];
    }),
  );
}

export function upgradeTerms(old: DecodedCrd, crd: DecodedCrd, kubernetes: Kubernetes): Terms {
  const rules = rootsOf(old.spec)
    .flatMap(everySchema)
    .flatMap((node) => node["x-kubernetes-validations"] ?? []);
  return {
    kubernetes,
    old,
    waived: waivedBy(old, crd, kubernetes),
    storedExpressions: {
      rule: new Set(rules.map(({ rule }) => rule)),
      messageExpression: new Set(rules.flatMap(({ messageExpression }) => messageExpression ?? [])),
    },
    unchangedSchemas: unchangedSchemas(old, crd),
  };
}

/** What an upgrade may not change. */
export function checkImmutable(
  { metadata, spec }: DecodedCrd,
  old: DecodedCrd,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const [inSpec, inNames] = [ROOT.child("spec"), ROOT.child("spec").child("names")];
  const always = [
    [inSpec.child("group"), spec.group, old.spec.group],
    [inNames.child("plural"), spec.names.plural, old.spec.names.plural],
  ] as const;
  const onceEstablished = [
    [inSpec.child("scope"), spec.scope, old.spec.scope],
    [inNames.child("kind"), spec.names.kind, old.spec.names.kind],
  ] as const;
  // A dump's `uid` belongs to the cluster that it came from, and is not applied to another.
  const { uid: _uid, namespace: _namespace, ...applied } = metadata;
  return [
    ...checkMetadataUpdate(applied, old.metadata, ROOT.child("metadata")),
    ...[...(isEstablished(old, kubernetes) ? onceEstablished : []), ...always]
      .filter(([, value, before]) => value !== before)
      .map(([pointer, value]) => invalid(pointer, value, "field is immutable")),
  ];
}
