import {
  difference,
  type FieldSet,
  fieldAt,
  hasField,
  intersection,
  isEmpty,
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

/** The largest parts of `fields` of which `claimed` has nothing, each with its steps. */
function* partsBeside(fields: FieldSet, claimed: FieldSet, steps: string[] = []): Generator<[string[], FieldSet]> {
  for (const [step, child] of fields.children) {
    const inside = claimed.children.get(step);
    if (inside) yield* partsBeside(child, inside, [...steps, step]);
    else yield [[...steps, step], [...steps, step].reduceRight((part, key) => setOf(false, [[key, part]]), child)];
  }
}

/**
 * Who could own what in a dump without `managedFields`. An apply removes a field that it lacks only if the client alone
 * wrote that. Of all the ways to share those out, these are the extremes, and those that differ from one in one field.
 */
export function* guessOwners(live: JsonObject, manifest: JsonObject, writer: Writer): Generator<Guess> {
  const { manager } = writer;
  const all = claimedBy(live, writer);
  const guess = (premise: string, ours: FieldSet, client = ownerFor(writer, "Apply", ours)): Guess => {
    const others = ownerFor({ ...writer, manager: "another-writer" }, "Update", difference(all, client.fields));
    return { owners: tidied([client, others]), manager, premise };
  };
  const note = readLastApplied(live);
  const noted =
    !(note instanceof SyntaxError) && note && leftAsNoted({ apiVersion: writer.apiVersion, ...note }, live, writer);
  if (noted) {
    const clientSide = ownerFor({ ...writer, manager: KUBECTL.client }, "Update", union(noted, fieldAt(NOTE_PATH)));
    yield guess("the last apply was client-side", noted, clientSide);
    yield guess("the last apply was server-side", noted);
    return;
  }
  const parts = [...partsBeside(all, claimedBy(manifest, writer))];
  yield guess("the client applied all of the old object", all);
  if (isEmpty(all) || parts.length === 0) return;
  yield guess("others wrote the fields that the manifest lacks", NO_FIELDS);
  for (const [steps, part] of parts.length > 1 ? parts : []) {
    const field = steps.map((step) => (step[0] === "f" ? `.${step.slice(2)}` : `[${step.slice(2)}]`)).join("");
    yield guess(`only ${field.slice(1)} is another writer's`, difference(all, part));
    yield guess(`only ${field.slice(1)} is the client's`, part);
  }
}
