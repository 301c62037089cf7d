import type { Kubernetes } from "../../kube/versions.ts";
import { invalid } from "../causes.ts";
import { FieldPointer } from "../field-pointer.ts";
import type { CrdCause } from "../types.ts";
import type { DecodedCrd } from "./codec.ts";
import { coded } from "./crd-causes.ts";
import type { DecodedSpec } from "./decoded.ts";
import type { Terms } from "./terms.ts";

/** The server records the first storage version alone, and then misses any other. */
function storageVersion({ versions = [] }: DecodedSpec): string[] {
  return versions
    .filter(({ storage }) => storage)
    .slice(0, 1)
    .map(({ name }) => name);
}

function storedVersionsOf({ spec, status }: DecodedCrd): string[] {
  return status?.storedVersions ?? storageVersion(spec);
}

function droppedDetail(name: string, kubernetes: Kubernetes): string {
  if (!kubernetes.has("storedVersionExplained")) return "must appear in spec.versions";
  return `missing from spec.versions; ${name} was previously a storage version, and must remain in spec.versions until a storage migration ensures no data remains persisted in ${name} and removes ${name} from status.storedVersions`;
}

/** Every version that objects were ever stored as must stay, until a migration takes it out of the status. */
export function checkStoredVersions(spec: DecodedSpec, { old, kubernetes }: Terms, addsStorage = true): CrdCause[] {
  const before = old ? storedVersionsOf(old) : [];
  const stored = [...before, ...storageVersion(spec).filter((name) => addsStorage && !before.includes(name))];
  const at = (field: string): FieldPointer => FieldPointer.at(`status.${field}`, ["spec", "versions"]);
  if (stored.length === 0)
    return coded("invalid-versions", [invalid(at("storedVersions"), null, "must have at least one stored version")]);
  const unmatched = new Map(stored.map((name, index) => [name, index]));
  const unrecorded = (spec.versions ?? []).filter(({ name, storage }) => !unmatched.delete(name) && storage);
  return [
    ...coded(
      "invalid-versions",
      unrecorded.map(({ name }) => invalid(at("storedVersions"), stored, `must have the storage version ${name}`)),
    ),
    ...coded(
      "refused-upgrade",
      [...unmatched].map(([name, index]) =>
        invalid(at(`storedVersions[${index}]`), name, droppedDetail(name, kubernetes)),
      ),
    ),
  ];
}
