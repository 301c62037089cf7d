import type { Metadata } from "../admission/metadata/codec.ts";
import { compareText, jsonEquals, stringAt } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { goQuote } from "../kube/formats/text.ts";
import { compareVersions } from "../kube/version-order.ts";
import type { Kubernetes } from "../kube/versions.ts";

const STANDARD_FINALIZERS = ["orphan", "foregroundDeletion", "kubernetes"];

/** What the server says to every request in a deprecated version. */
export function deprecationWarning({ crd, written, name, apiVersion }: VersionModel): string | undefined {
  if (written.deprecated !== true) return undefined;
  const [newest] = crd.served
    .filter((other) => other.written.deprecated !== true && compareVersions(other.name, name) < 0)
    .sort((a, b) => compareVersions(a.name, b.name));
  const advice = newest ? `; use ${newest.apiVersion} ${crd.kind}` : "";
  return stringAt(written, ["deprecationWarning"]) ?? `${apiVersion} ${crd.kind} is deprecated${advice}`;
}

export function finalizerWarnings(
  { finalizers }: Metadata,
  before: Metadata | undefined,
  kubernetes: Kubernetes,
): string[] {
  if (!finalizers) return [];
  return [...new Set(finalizers)]
    .filter((name) => !name.includes("/") && !STANDARD_FINALIZERS.includes(name) && !before?.finalizers?.includes(name))
    .sort(compareText)
    .map((name) => {
      const lacksPath = name.includes(".") && kubernetes.has("finalizerPathAdvice");
      const wanted = `a domain-qualified finalizer name${lacksPath ? " including a path (/)" : ""}`;
      return `metadata.finalizers: ${goQuote(name)}: prefer ${wanted} to avoid accidental conflicts with other finalizer writers`;
    });
}

/** Drops, in place, the owner references that repeat an earlier one, and gives the warning for that. */
export function dropRepeatedOwners(metadata: Metadata, isPatched: boolean): string[] {
  const all = metadata.ownerReferences;
  const repeats = all?.filter((one, index) => all.findIndex((other) => jsonEquals(one, other)) < index);
  if (!all || !repeats?.length) return [];
  metadata.ownerReferences = all.filter((one) => !repeats.includes(one));
  const when = isPatched ? " after mutating admission happens" : "";
  const uids = repeats.map(({ uid }) => uid).join(", ");
  return [
    `.metadata.ownerReferences contains duplicate entries${when}; API server dedups owner references in 1.20+, and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: ${uids}`,
  ];
}

const MAX_WARNINGS_LENGTH = 4096;
const SHORTENED_LENGTH = 256;

/** The warnings that reach a client. A header holds no control character, and too many are cut short, then dropped. */
export function asHeaders(warnings: readonly string[]): string[] {
  const all = [...new Set(warnings)].map((text) => Array.from(text));
  const isLong = all.reduce((sum, { length }) => sum + length, 0) > MAX_WARNINGS_LENGTH;
  let written = 0;
  return all.flatMap((letters) => {
    if (isLong && written >= MAX_WARNINGS_LENGTH) return [];
    const kept = isLong ? letters.slice(0, SHORTENED_LENGTH) : letters;
    written += kept.length;
    return kept.some((letter) => /\p{Cc}/u.test(letter)) ? [] : kept.join("");
  });
}
