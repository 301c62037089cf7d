import { runsRules } from "../../analysis/running.ts";
import { type Json, type JsonObject, type JsonPath, jsonEquals } from "../../common/json.ts";
import type { CrdModel, VersionModel } from "../../crd/model.ts";
import { type SchemaPath, startsWith, startsWithPath } from "../../crd/path.ts";
import { HAS_RULES, type Structural, structuralOf } from "../../crd/structural.ts";
import { childrenIn, structuralAt } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { type ObjectBuilder, objectBuilder } from "../../synthesis/objects.ts";
import type { Example } from "../../synthesis/requests.ts";
import type { Evidence, History, HistoryRequest, Sides } from "../types.ts";
import { schemaPathAt } from "./other-data.ts";
import { type Break, type Fault, Replay } from "./replay.ts";
import { Client, renamed, withFinalizer } from "./requests.ts";

/** Whether a fault comes from the change at hand, and not from some other. `at` is the place that was set up. */
export type Blame = (fault: Fault, at: JsonPath) => boolean;

const MAX_OBJECTS = 40;
const MAX_GATES = 3;
const OUTCOMES = {
  gone: "now refused",
  cause: "now refused",
  note: "now refused",
  pruned: "now dropped",
  data: "now comes back changed",
};
const RULES = "x-kubernetes-validations";

export const blameWithin: Blame = ({ path, kind }, at) =>
  (kind === "cause" || kind === "pruned") && startsWith(path, at);

export const blameLoss: Blame = ({ path, kind }, at) => kind !== "note" && startsWith(path, at);

/**
 * The version without the rules that never run, and without its gates: those that can refuse on create what they let
 * an update store.
 */
function withBindingRules(
  version: VersionModel,
  kubernetes: Kubernetes,
): { version: VersionModel; gates: SchemaPath[] } {
  const relaxed = { version, gates: [] as SchemaPath[] };
  const visit = (node: Structural, path: SchemaPath): void => {
    if (!(node.contents & HAS_RULES)) return;
    const isRun = runsRules(version.root, path, kubernetes);
    const kept = node.rules.filter(({ optionalOldSelf }) => isRun && optionalOldSelf !== true);
    if (kept.length < node.rules.length) {
      relaxed.version = relaxed.version.withSchemaAt(path, { ...node.schema, [RULES]: kept });
      if (isRun) relaxed.gates.push(path);
    }
    for (const [step, child] of childrenIn(node)) visit(child, [...path, step]);
  };
  visit(version.root, []);
  return relaxed;
}

/** The witness, if the history only stores one object and then creates, replaces or reads it. */
function witnessOf({ history, fault }: Break): Partial<Evidence> {
  const upgrade = history.indexOf("upgrade");
  const [created, ...more] = history.slice(0, upgrade) as HistoryRequest[];
  const after = history.slice(upgrade + 1) as HistoryRequest[];
  const last = after.at(-1) as HistoryRequest;
  const stored = more.at(-1) ?? created;
  const isPlain =
    after.length === 1 &&
    ["create", "replace", "get"].includes(last.verb) &&
    last.subresource !== "scale" &&
    (!created || (created.verb === "create" && created.object.apiVersion === last.object.apiVersion)) &&
    more.every(({ verb, subresource }) => verb === "replace" && subresource === "status");
  if (!isPlain || fault.kind === "gone") return {};
  const loss = fault.kind === "data" && { loss: last.verb === "get" ? ("read" as const) : ("write" as const) };
  if (last.verb === "get") return stored && loss ? { witness: stored.object, refusal: fault.text, ...loss } : {};
  return {
    witness: last.object,
    ...(stored && { old: stored.object }),
    ...(last.subresource === "status" && { subresource: last.subresource }),
    refusal: fault.text,
    ...loss,
  };
}

/** Tries the objects of one version on the cluster, across the upgrade. All evidence comes from here. */
export class Trial {
  readonly versions: Sides<VersionModel>;
  readonly options: { kubernetes: Kubernetes };
  readonly client: Client;
  readonly #replay: Replay;
  readonly #builders = new Map<VersionModel, ObjectBuilder>();
  #relaxed: ReturnType<typeof withBindingRules> | undefined;

  constructor(versions: Sides<VersionModel>, upgraded: CrdModel, kubernetes: Kubernetes) {
    this.versions = versions;
    this.options = { kubernetes };
    this.client = new Client(versions.old);
    this.#replay = new Replay(versions, upgraded, kubernetes);
  }

  /** Builds what can be stored, which is more than can be created. */
  get builder(): ObjectBuilder {
    this.#relaxed ??= withBindingRules(this.versions.old, this.options.kubernetes);
    return this.builderOf(this.#relaxed.version);
  }

  builderOf(version: VersionModel): ObjectBuilder {
    const builder = this.#builders.get(version) ?? objectBuilder(version, this.options);
    this.#builders.set(version, builder);
    return builder;
  }

  /** The old schema's node as objects are built from it. */
  nodeAt(path: SchemaPath): Structural {
    return structuralAt(this.builder.root, path) ?? structuralOf(undefined);
  }

  canStore(object: JsonObject): boolean {
    const writer = new Client(this.#versionOf(object));
    return (["create", "apply"] as const).some((verb) => this.#replay.allows(writer.write(verb, object)));
  }

  #versionOf(object: JsonObject): VersionModel {
    const { old } = this.versions;
    return old.crd.served.find(({ apiVersion }) => apiVersion === object.apiVersion) ?? old;
  }

  /** The first of some values that shows a break at a path. One may be adjusted as long as it passes `test`. */
  withValues(
    path: SchemaPath,
    values: Iterable<Json>,
    blame = blameWithin,
    test = (_value: Json): boolean => true,
  ): Evidence | undefined {
    let tried = 0;
    for (const value of values) {
      const evidence = this.judge(this.builder.withValueLike(path, value, test), blame);
      if (evidence || ++tried === MAX_OBJECTS) return evidence;
    }
    return undefined;
  }

  /** Writes an example after the upgrade. */
  judge(example: Example | undefined, blame = blameWithin): Evidence | undefined {
    return example && this.search(this.#waysToWrite(example), (fault) => blame(fault, example.at));
  }

  /** The first break among some histories. */
  search(histories: Iterable<History>, isBlamed: (fault: Fault) => boolean): Evidence | undefined {
    for (const history of histories) {
      const found = this.#replay.findBreak(history, isBlamed);
      if (found) return this.#evidenceOf(found, isBlamed);
    }
    return undefined;
  }

  /** Whether a stored object is left unable to lose its finalizer. */
  blocksDeletion(object: JsonObject, isBlamed: (fault: Fault) => boolean): boolean {
    const { old, next } = this.versions;
    const stored = new Client(this.#versionOf(object)).write("create", withFinalizer(object));
    const isRefusal = (fault: Fault): boolean => fault.kind === "cause" && isBlamed(fault);
    const history: History = [...stored, "upgrade", ...this.client.release(object)];
    // Most objects pass by ratcheting, which takes half the requests to see.
    if (next === old || !next.isServed || this.#replay.allows(history.toSpliced(-2, 1))) return false;
    return this.#replay.findBreak(history, isRefusal) !== undefined;
  }

  *#waysToWrite({ object, stored, at }: Example): Generator<History> {
    const { client } = this;
    const update = (...earlier: JsonObject[]): History => [
      ...earlier.flatMap((one, index) => client.write(index === 0 ? "create" : "replace", renamed(one, object))),
      "upgrade",
      ...client.write("replace", object),
    ];
    const [created, ...status] = client.write("create", object) as [HistoryRequest];
    if (stored) yield update(stored);
    else
      yield status.length > 0 && at[0] === "status" ? [created, "upgrade", ...status] : ["upgrade", created, ...status];
    const { old, next } = this.versions;
    const place = schemaPathAt(old.root, at);
    const gates =
      this.#relaxed?.gates.filter((gate) => startsWithPath(gate, place) || startsWithPath(place, gate)) ?? [];
    // Only an update gets past a gate, and only an update is sent in the version that kubectl picks.
    if (gates.length === 0 && old.name === next.name) return;
    const builder = this.builderOf(old);
    for (const path of [place, ...gates.slice(0, MAX_GATES), []]) {
      const start = builder.withSample(path)?.object;
      if (start) yield update(start, ...(stored ? [stored] : []));
    }
  }

  #evidenceOf(found: Break, isBlamed: (fault: Fault) => boolean): Evidence {
    const { history, fault } = found;
    const written = history.flatMap((step) =>
      step !== "upgrade" && ["create", "replace", "apply"].includes(step.verb) ? [step.object] : [],
    );
    const objects = written.filter((object, index) => !jsonEquals(object, written[index - 1]));
    const isBlocked =
      fault.kind !== "pruned" &&
      fault.kind !== "data" &&
      objects.some((object) => this.blocksDeletion(object, isBlamed));
    const { old, next } = this.versions;
    return {
      ...(old.name === next.name && { ...witnessOf(found), history }),
      outcome: `${OUTCOMES[fault.kind]}: ${fault.text}`,
      ...(isBlocked && { blocksDeletion: true }),
    };
  }
}
