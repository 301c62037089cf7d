import { fieldStep, membersOf } from "../admission/apply/field-set.ts";
import { withLastApplied } from "../admission/apply/last-applied.ts";
import { withoutNulls } from "../admission/apply/three-way.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import { type Resource, readStored } from "../admission/object/request.ts";
import { cloneJson, isObject, type JsonObject, stringAt, valueAt } from "../common/json.ts";
import { formatJsonPath } from "../crd/path.ts";
import { hasTransitionRules } from "../crd/rules.ts";
import { writerOf } from "./exchange.ts";
import { type Guess, guessClients, guessOwners } from "./guesses.ts";
import { findHiddenField } from "./hidden-fields.ts";
import type { Kind } from "./kind.ts";
import { type Deployment, KUBECTL, NOTE_PATH } from "./kubectl.ts";
import { parseOwners, tidied } from "./managed-fields.ts";
import { claimedBy, ownerFor, type Writer } from "./ownership.ts";
import { type Refusal, unknowable, unreadable } from "./refusal.ts";
import type { Server } from "./server.ts";
import type { Owner } from "./types.ts";

/** What only a server or kubectl puts into an object. */
const SIGNS_OF_A_DUMP = [["metadata", "uid"], ["metadata", "managedFields", 0], NOTE_PATH];

export const isDump = (object: JsonObject): boolean => SIGNS_OF_A_DUMP.some((path) => valueAt(object, path));

export function unreadableOld({ message }: Error): Refusal {
  return unreadable(`the old object is unreadable: ${message}`);
}

/** Where a request goes, and the kind as it was when the old object was written. */
export interface Target {
  server: Server;
  kind: Kind;
  endpoint: Endpoint;
  earlier: Kind;
}

/**
 * The object that an update meets, as a user gave it: a dump from a server, or the manifest that made it. It is never
 * judged, since an earlier CRD may have taken it.
 */
export class OldObject {
  readonly #given: JsonObject;
  readonly #isDump: boolean;
  readonly #target: Target;
  readonly #deployment: Deployment;
  /** The version that it is given in. */
  readonly #source: Endpoint;
  readonly #object: Resource;

  /** Throws a `Refusal` if it cannot show what the request would meet. */
  constructor(given: JsonObject, target: Target, deployment: Deployment) {
    this.#given = given;
    this.#isDump = isDump(given);
    this.#deployment = deployment;
    const source = this.#sourceIn(target);
    this.#target = source ? target : { ...target, earlier: target.kind };
    this.#source = source ?? target.endpoint;
    this.#object = this.#isDump ? this.#asDumped() : this.#asWritten();
  }

  #sourceIn({ kind, earlier, endpoint }: Target): Endpoint | undefined {
    const source = earlier.endpoint(String(this.#given.apiVersion));
    if (!source || source.apiVersion === endpoint.apiVersion || !kind.crd.hasConversionWebhook) return source;
    if (!this.#merges && !hasTransitionRules(endpoint.root)) return undefined;
    throw this.#wrongVersion(`only the conversion webhook can turn it into ${endpoint.apiVersion}`, kind, endpoint);
  }

  get #merges(): boolean {
    return Boolean(this.#deployment.apply ?? this.#deployment.subresource);
  }

  #wrongVersion(reason: string, { plural, crd }: Kind, { version }: Endpoint): Refusal {
    return unknowable(
      `the verdict depends on the old object, which is given as ${this.#given.apiVersion}, and ${reason}`,
      `Dump it with \`kubectl get ${plural}.${version.name}.${crd.group} -o yaml --show-managed-fields\`.`,
    );
  }

  /** A served version gives no defaults to what is read through it. */
  #asDumped(): Resource {
    const { apiVersion, kind, root, storageRoot } = this.#source;
    const { kind: current, endpoint } = this.#target;
    const object = { ...this.#given, apiVersion, kind } as unknown as Resource;
    if (apiVersion === endpoint.apiVersion || root === storageRoot) return object;
    const steps = this.#owners().flatMap(({ fields }) => membersOf(fields).flat());
    const mayHave = (name: string): boolean => steps.length === 0 || steps.includes(fieldStep(name));
    const hidden = findHiddenField(object, [root, endpoint.root, storageRoot], { merges: this.#merges, mayHave });
    if (hidden) throw this.#wrongVersion(`that cannot show ${formatJsonPath(hidden)}`, current, endpoint);
    return object;
  }

  /** Pruned and defaulted by its own version. An apply left no status, while a replace is given the stored one. */
  #asWritten(): Resource {
    const { apply, subresource } = this.#deployment;
    const [given, source] = [this.#given, this.#source];
    const sent = apply === "client" ? withoutNulls(withLastApplied(given, given)) : cloneJson(given);
    const object = readStored(sent, source.root, source);
    if (source.hasStatus && (given.status === undefined || (apply && !subresource))) delete object.status;
    return object;
  }

  #owners(): Owner[] {
    const entries = valueAt(this.#given, ["metadata", "managedFields"]);
    // Entries that were written by hand may leave out what goes without saying.
    const usual = { apiVersion: this.#source.apiVersion, fieldsType: "FieldsV1" };
    const owners = parseOwners(
      Array.isArray(entries) ? entries.filter(isObject).map((one) => ({ ...usual, ...one })) : [],
    );
    if (owners instanceof SyntaxError) throw unreadableOld(owners);
    return owners;
  }

  /** The likeliest comes first. Only to server-side apply does it matter who wrote what. */
  guesses(): Iterable<Guess> {
    const { apply, object: manifest, subresource, manager: named } = this.#deployment;
    const { server, kind, earlier, endpoint } = this.#target;
    const manager = named ?? KUBECTL[apply ?? "server"];
    const known = (owners: readonly Owner[]): Guess[] => [{ owners, manager, premise: "" }];
    if (apply !== "server") return known([]);
    const writerIn = (of: Kind, version: Endpoint): Writer => writerOf(of, version, { manager, subresource }, server);
    const before = writerIn(earlier, this.#source);
    if (!this.#isDump) return known(tidied([ownerFor(before, "Apply", claimedBy(this.#given, before))]));
    const owners = this.#owners();
    const versions = kind.crd.hasConversionWebhook ? [] : kind.crd.versions.map(({ apiVersion }) => apiVersion);
    if (owners.length === 0)
      return guessOwners(
        this.#object,
        manifest,
        writerIn(earlier.endpoint(endpoint.apiVersion) ? earlier : kind, endpoint),
        versions,
      );
    return named ? known(owners) : guessClients(owners, manifest, writerIn(kind, endpoint));
  }

  get hasOwners(): boolean {
    return valueAt(this.#given, ["metadata", "managedFields", 0]) !== undefined;
  }

  /** A server that holds it. What names the object on one side alone is taken to be the same on the other. */
  heldWith(owners: readonly Owner[]): Server {
    const { server, kind, earlier } = this.#target;
    const metadata = isObject(this.#object.metadata) ? { ...this.#object.metadata } : {};
    for (const key of ["name", "namespace", "uid", "resourceVersion"]) {
      const value = stringAt(metadata, [key]) || stringAt(this.#deployment.object, ["metadata", key]);
      if (value) metadata[key] = value;
    }
    const fork = server.fork();
    if (earlier !== kind) fork.serve(earlier);
    fork.seed({ ...this.#object, metadata }, owners);
    if (earlier !== kind) fork.serve(kind);
    return fork;
  }
}
