import {
  difference,
  type FieldSet,
  fieldAt,
  hasField,
  intersection,
  isEmpty,
  LEAF,
  NO_FIELDS,
  setOf,
  sizeOf,
  union,
} from "../admission/apply/field-set.ts";
import { readLastApplied } from "../admission/apply/last-applied.ts";
import type { JsonObject } from "../common/json.ts";
import { KUBECTL, NOTE_PATH, wroteClientSide } from "./kubectl.ts";
import { tidied } from "./managed-fields.ts";
import { claimedBy, leftAsNoted, ownerFor, type Writer } from "./ownership.ts";
import type { Owner } from "./types.ts";

/** One answer to what a manifest and a dump do not show: who owns what, and which of them applies now. */
export interface Guess {
  owners: readonly Owner[];
  manager: string;
  /** It follows "if". */
  premise: string;
}

/** The names under which kubectl, Helm, Flux and Argo CD apply. */
const DEPLOYERS = [KUBECTL.server, "helm", "helm-controller", "kustomize-controller", "argocd-controller"];

const ANOTHER = "another-writer";

/** Those who could be the client, the likeliest first. */
export function guessClients(owners: readonly Owner[], manifest: JsonObject, writer: Writer): Guess[] {
  const claimed = claimedBy(manifest, writer);
  const shared = ({ fields }: Owner): number => sizeOf(intersection(fields, claimed));
  const writers = owners
    .filter(({ subresource, manager }) => subresource === writer.subresource && manager !== KUBECTL.note)
    .sort((a, b) => shared(b) - shared(a));
  const appliers = writers.filter(({ operation }) => operation === "Apply");
  const deployers = writers.filter(
    (one) => wroteClientSide(one) || (appliers.includes(one) && DEPLOYERS.includes(one.manager)),
  );
  const rivals = appliers.filter((one) => !deployers[0] || shared(one) > shared(deployers[0]));
  const names = [...deployers, ...rivals].map((one) => (wroteClientSide(one) ? KUBECTL.server : one.manager));
  const guesses = [...new Set(names)].map((manager) => ({
    owners,
    manager,
    premise: `the client is ${JSON.stringify(manager)}`,
  }));
  // The object may have been created plainly, or by somebody whose fields the manifest does not have.
  const [closest] = writers;
  if (deployers[0] || (closest?.operation === "Apply" && shared(closest) > 0)) return guesses;
  const newcomer = { owners, manager: KUBECTL.server, premise: "the client has not applied this object before" };
  const wasCreatedPlainly = writers.some(
    ({ operation, fields }) => operation === "Update" && hasField(fields, ["spec"]),
  );
  return wasCreatedPlainly ? [newcomer, ...guesses] : [...guesses, newcomer];
}

const placed = (steps: readonly string[], fields: FieldSet): FieldSet =>
  steps.reduceRight((inside, step) => setOf(false, [[step, inside]]), fields);

/** The largest parts of `fields` of which `claimed` has nothing, each with the steps to it. */
function* partsBeside(fields: FieldSet, claimed: FieldSet, steps: string[] = []): Generator<[string[], FieldSet]> {
  for (const [step, child] of fields.children) {
    const inside = claimed.children.get(step);
    if (inside) yield* partsBeside(child, inside, [...steps, step]);
    else yield [[...steps, step], child];
  }
}

/**
 * An apply removes a field that it lacks only if the client alone wrote that. Of all the ways to share those fields
 * out, these are the extremes, and those that differ from an extreme in one field.
 */
function* guessShares(live: JsonObject, manifest: JsonObject, writer: Writer): Generator<Guess> {
  const all = claimedBy(live, writer);
  const guess = (premise: string, client: Owner, shared = NO_FIELDS): Guess => {
    const theirs = union(difference(all, client.fields), shared);
    const owners = tidied([client, ownerFor({ ...writer, manager: ANOTHER }, "Update", theirs)]);
    return { owners, manager: writer.manager, premise };
  };
  const applier = (fields: FieldSet): Owner => ownerFor(writer, "Apply", fields);
  const note = readLastApplied(live);
  const noted =
    !(note instanceof SyntaxError) && note && leftAsNoted({ apiVersion: writer.apiVersion, ...note }, live, writer);
  if (noted) {
    const clientSide = ownerFor({ ...writer, manager: KUBECTL.client }, "Update", union(noted, fieldAt(NOTE_PATH)));
    yield guess("the last apply was client-side", clientSide);
    yield guess("the last apply was server-side", applier(noted));
  }
  // A note is out of date once somebody has applied without renewing it.
  yield guess("the client applied all of the old object", applier(all));
  const parts = [...partsBeside(all, claimedBy(manifest, writer))];
  if (parts.length > 0) yield guess("others wrote the fields that the manifest lacks", applier(NO_FIELDS));
  for (const [steps, inside] of parts) {
    const field = steps
      .map((step) => (step[0] === "f" ? `.${step.slice(2)}` : `[${step.slice(2)}]`))
      .join("")
      .slice(1);
    const part = placed(steps, inside);
    // An object or list that outlasts its content is left as a null.
    if (!isEmpty(inside))
      yield guess(`another writer made ${field}, and the client filled it`, applier(all), placed(steps, LEAF));
    if (parts.length === 1) break;
    yield guess(`only ${field} is another writer's`, applier(difference(all, part)));
    yield guess(`only ${field} is the client's`, applier(part));
  }
}

/** For a dump without `managedFields`. `versions` are those in which somebody else may have written. */
export function* guessOwners(
  live: JsonObject,
  manifest: JsonObject,
  writer: Writer,
  versions: readonly string[],
): Generator<Guess> {
  let likeliest: Guess | undefined;
  for (const guess of guessShares(live, manifest, writer)) {
    likeliest ??= guess;
    yield guess;
  }
  // Whatever such a writer owns, the server needs all of the object to fit its version.
  for (const apiVersion of versions.filter((one) => one !== writer.apiVersion)) {
    const { owners, manager } = likeliest as Guess;
    const stranger = ownerFor({ ...writer, manager: ANOTHER, apiVersion }, "Update", fieldAt(["metadata", "labels"]));
    yield { owners: tidied([...owners, stranger]), manager, premise: `somebody has written it as ${apiVersion}` };
  }
}
