import { prune } from "../../admission/object/prune.ts";
import { cluesOn, NO_CLUES, textsOf } from "../../analysis/clues.ts";
import { readsOf } from "../../analysis/reads.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import { cloneJson, type Json, type JsonObject, stringifyJson } from "../../common/json.ts";
import { type SchemaPath, startsWithPath } from "../../crd/path.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import { childrenIn, nodesOn, structuralAt } from "../../crd/walk.ts";
import type { ObjectBuilder, Placed } from "../../synthesis/objects.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import type { Evidence, History, HistoryRequest } from "../types.ts";
import { schemaPathAt } from "./other-data.ts";
import type { Fault } from "./replay.ts";
import { Client, OTHER, renamed } from "./requests.ts";
import type { Trial } from "./trial.ts";

/** How many requests a search may try, so that every machine gets the same result. */
const FULL_SEARCH = 1500;

const MAX_CANDIDATES = 24;
const MAX_INSIDE = 6;
const STATUS: SchemaPath = [{ kind: "property", name: "status" }];

/** Lists and maps whose entries differ from the first one's: in their key, or under one key in the rest. */
function* otherEntries({ solver }: ObjectBuilder, node: Structural): Generator<Json> {
  const { samples } = solver;
  const keys = node.values ? new Set([solver.keyFor(node), "other", ...textsOf(cluesOn(node))]) : [];
  const entries = Array.from(keys, (key) => samples.entry(node, key));
  yield* entries.filter((entry) => solver.isValid(node, entry)).slice(0, 2);
  if (!node.items) return;
  const size = Math.max(Number(node.minItems ?? 0), 1);
  const items = samples.list(node, size + 1);
  yield* [items.slice(0, -1), items.slice(1), items];
  let count = 0;
  for (const [, ...rest] of samples.repeats(node) as Iterable<Json[]>) {
    if (count++ > 2) return;
    yield rest;
  }
}

/** Objects that differ at a path in many ways. Those that have something there go first, since they show the most. */
function* variants(builder: ObjectBuilder, wanted: SchemaPath): Generator<Placed | undefined> {
  const nodes = nodesOn(builder.root, wanted);
  const [node, path] = [nodes.at(-1) as Structural, wanted.slice(0, nodes.length - 1)];
  if (path.length === 0) return yield builder.withSample(path);
  const filled = filledVariants(builder, node, path);
  yield filled.next().value;
  if (!isScalarNode(node)) yield filled.next().value;
  if (path.at(-1)?.kind === "property") yield builder.without(path);
  yield builder.withValue(path, null);
  yield filled.next().value;
  yield* relatedVariants(builder, path);
  yield builder.withSample(path);
  yield* filled;
}

/** Two values for some other place that a rule weighs against this one. */
function* relatedVariants(builder: ObjectBuilder, path: SchemaPath): Generator<Placed | undefined> {
  const { root, solver } = builder;
  const nodes = nodesOn(root, path);
  const places = rulesReading(root, path).flatMap(({ rule, depth }) => {
    const node = nodes[depth] as Structural;
    const read = readsOf(rule, node, depth === 0).map(({ reference }) => schemaPathAt(node, reference.path.slice(1)));
    return read.map((rest) => [...path.slice(0, depth), ...rest]);
  });
  const other = places.find((place) => !startsWithPath(place, path) && !startsWithPath(path, place));
  const node = other && structuralAt(root, other);
  for (const value of node ? solver.samples.list({ ...structuralOf({ type: "array" }), items: node }, 2) : [])
    yield other && builder.withValue(other, value);
}

function* filledVariants(builder: ObjectBuilder, node: Structural, path: SchemaPath): Generator<Placed | undefined> {
  for (const value of otherEntries(builder, node)) yield builder.withValue(path, value);
  // Breadth first: the queue grows as it is read.
  const queue = [{ node, path }];
  for (const [index, holder] of queue.entries()) {
    if (index > MAX_INSIDE) break;
    if (index > 0) yield builder.withSample(holder.path);
    for (const [step, child] of childrenIn(holder.node)) queue.push({ node: child, path: [...holder.path, step] });
  }
  for (const value of builder.solver.samples.candidates(node, NO_CLUES, undefined))
    yield builder.withValue(path, value);
}

/** The first few variants that the old CRD stores, all under one name. */
function* objectsAround(trial: Trial, builder: ObjectBuilder, path: SchemaPath, count: number): Generator<JsonObject> {
  const found = new Map<string, JsonObject>();
  let tried = 0;
  for (const variant of variants(builder, path)) {
    const [first = variant?.object] = found.values();
    const object = variant && first && renamed(variant.object, first);
    if (object && !found.has(stringifyJson(object)) && trial.canStore(object)) {
      found.set(stringifyJson(object), object);
      yield object;
    }
    if (found.size === count || ++tried === MAX_CANDIDATES) return;
  }
}

/** What every object goes through, whatever it holds. */
function* lives(trial: Trial, object: JsonObject, emptied: History, others: readonly Client[]): Generator<History> {
  const { client, builder } = trial;
  const status = trial.versions.old.hasStatus && builder.withSample(STATUS)?.object.status;
  const [create, apply] = [client.write("create", object), client.write("apply", object)];
  const touches = [
    ...[client, ...others].flatMap((one) => [one.read(object), one.label(object)]),
    ...(status ? client.write("patch", { ...object, status }).slice(1) : []),
    ...client.scale(object),
  ];
  yield ["upgrade", ...apply];
  if (trial.versions.old.scale) yield ["upgrade", ...create, ...client.scale(object)];
  yield [...create, "upgrade", ...touches, ...client.write("replace", object), ...apply];
  yield [...apply, "upgrade", ...apply, ...touches, ...apply, ...emptied];
}

/** The ways in which one value follows another, by one writer or by two. */
function* meetings(client: Client, first: JsonObject, second: JsonObject, emptied: History): Generator<History> {
  const [created, applied] = [client.write("create", first), client.write("apply", first)];
  for (const verb of ["replace", "patch", "apply"] as const)
    yield [...created, "upgrade", ...client.write(verb, second)];
  yield [...applied, "upgrade", ...client.write("apply", second)];
  yield [...applied, "upgrade", ...client.write("apply", second, OTHER), ...applied, ...emptied];
  yield ["upgrade", ...applied, ...client.write("patch", second, OTHER), ...emptied];
}

/** An object that is written through another version, and then used through both. */
function* crossings(trial: Trial, other: Client, foreign: JsonObject, own: readonly JsonObject[]): Generator<History> {
  const { client } = trial;
  const [created, applied] = [other.write("create", foreign), other.write("apply", foreign)];
  yield [
    ...created,
    "upgrade",
    client.read(foreign),
    ...client.scale(foreign),
    client.label(foreign),
    other.read(foreign),
  ];
  const seen: JsonObject = { ...cloneJson(foreign), apiVersion: trial.versions.old.apiVersion };
  prune(seen, trial.versions.old.root, true);
  for (const object of [seen, ...own.map((one) => renamed(one, foreign))]) {
    for (const verb of ["replace", "patch"] as const) yield [...created, "upgrade", ...client.write(verb, object)];
    yield [...applied, "upgrade", ...client.write("apply", object, OTHER), ...applied];
    yield ["upgrade", ...client.write("create", object), ...other.write("patch", foreign)];
  }
}

/** Applies by which a client gives up a field, and then all that it can. Another writer may need the rest to stay. */
function drops(trial: Trial, path: SchemaPath, least: JsonObject): HistoryRequest[] {
  const { old } = trial.versions;
  const lacking = path.length > 1 && path.at(-1)?.kind === "property" ? trial.builderOf(old).without(path) : undefined;
  const bare = old.hasStatus && startsWithPath(path, STATUS) ? { ...least, status: {} } : least;
  return [...(lacking ? [renamed(lacking.object, least)] : []), bare].flatMap((one) =>
    trial.client.write("apply", one),
  );
}

/** The histories of ordinary clients that turn on the value at a path, the plainest first. */
function* historiesAround(trial: Trial, path: SchemaPath, breadth: number, dropsFields: boolean): Generator<History> {
  const { client, versions } = trial;
  const builder = trial.builderOf(versions.old);
  const sample = builder.withSample([])?.object ?? {};
  const peers = versions.old.crd.served.filter(
    (one) => one !== versions.old && versions.next.crd.version(one.name)?.isServed,
  );
  const others = peers.map((version) => new Client(version));
  const objects: JsonObject[] = [];
  let emptied: History | undefined;
  const dropped = (): History =>
    (emptied ??= dropsFields ? drops(trial, path, renamed(sample, objects[0] ?? sample)) : []);
  for (const object of objectsAround(trial, builder, path, breadth)) {
    const create = client.write("create", object);
    yield [...create.slice(0, -1), "upgrade", ...create.slice(-1), ...others.map((other) => other.read(object))];
    for (const earlier of objects) {
      yield* meetings(client, earlier, object, dropped());
      yield* meetings(client, object, earlier, dropped());
    }
    objects.push(object);
  }
  // A write to the scale makes what the least object lacks.
  for (const object of versions.old.scale ? [...objects, renamed(sample, objects[0] ?? sample)] : objects)
    yield* lives(trial, object, dropped(), others);
  for (const [index, peer] of peers.entries()) {
    for (const foreign of objectsAround(trial, trial.builderOf(peer), path, Math.ceil(breadth / 2)))
      yield* crossings(trial, others[index] as Client, foreign, objects.slice(0, 3));
  }
}

/** Whether a fault may come from a change at a path: it lies in that node, or in a check above that can see it. */
export function mayStemFrom({ versions }: Trial, path: SchemaPath, fault: Fault): boolean {
  const places = [versions.old, versions.next].map(({ root }) => schemaPathAt(root, fault.path));
  if (fault.kind === "note" || fault.kind === "gone") return false;
  // A rule that counts a map's entries does not name them.
  const seen = path.at(-1)?.kind === "values" ? path.slice(0, -1) : path;
  const readers = fault.rule
    ? [versions.next, ...versions.next.crd.served].flatMap(({ root }) => rulesReading(root, seen))
    : [];
  if (readers.some(({ rule }) => rule.written === fault.rule)) return true;
  return places.some((place) => startsWithPath(place, path) || (!fault.rule && startsWithPath(path, place)));
}

function* withinBudget(histories: Iterable<History>, requests: number): Generator<History> {
  let left = requests;
  for (const history of histories) {
    if (left < requests && left < history.length - 1) return;
    yield history;
    left -= history.length - 1;
  }
}

interface Search {
  requests?: number;
  isBlamed?: (fault: Fault) => boolean;
  /** Whether an applier also gives up what it applied, which shows who owns it. */
  dropsFields?: boolean;
}

/** Searches the cluster for a history that a change at a path breaks. */
export function searchAround(trial: Trial, path: SchemaPath, search: Search = {}): Evidence | undefined {
  const { requests = FULL_SEARCH, isBlamed = (fault) => mayStemFrom(trial, path, fault), dropsFields = true } = search;
  // The histories grow with the square of the objects that they use.
  const breadth = Math.max(Math.floor(Math.sqrt(requests / 30)), 1);
  return trial.search(withinBudget(historiesAround(trial, path, breadth, dropsFields), requests), isBlamed);
}

/** Shows that a version is gone: an object that was stored can no longer be read in it. */
export function withdrawal(trial: Trial): Evidence | undefined {
  const { client, versions } = trial;
  const object = trial.builderOf(versions.old).withSample([])?.object;
  return object && trial.search([[...client.write("create", object), "upgrade", client.read(object)]], () => true);
}
