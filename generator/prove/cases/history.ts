import { extractFields, NO_FIELDS } from "../../admission/apply/field-set.ts";
import { resourceType } from "../../admission/apply/merge-type.ts";
import { threeWayPatch } from "../../admission/apply/three-way.ts";
import { addressed, deploy } from "../../cluster/kubectl.ts";
import type { Server } from "../../cluster/server.ts";
import type { Outcome } from "../../cluster/types.ts";
import { type Json, type JsonObject, type JsonPath, stringAt, valueAt } from "../../common/json.ts";
import { didYouMean } from "../../common/nearest.ts";
import type { VersionModel } from "../../crd/model.ts";
import { type Answer, type Asking, answerTo } from "./answer.ts";
import { applyEdits, withEdit } from "./edits.ts";
import { type Edited, type Expectation, type Request, refuse, type Step } from "./fixture.ts";

const DEFAULT_MANAGER = "client";

function identityOf({ apiVersion, crd }: VersionModel, object: Json): JsonObject {
  const [name = "", namespace] = ["name", "namespace"].map((key) => stringAt(object, ["metadata", key]));
  return { apiVersion, kind: crd.kind, metadata: { name, ...(namespace && { namespace }) } };
}

/** The part of a place that an apply can state alone: an item goes with its whole list. */
function outsideLists(at: JsonPath): JsonPath {
  const index = at.findIndex((step) => typeof step === "number");
  return index < 0 ? at : at.slice(0, index);
}

/** A step, with the object before and after its edits. */
interface Update {
  step: Step;
  version: VersionModel;
  live: Outcome;
  old: JsonObject;
  edited: JsonObject;
  edits: readonly Edited[];
}

/** What a step's manager has applied so far, with the step's edits. */
function appliedBy({ step, version, live, edited, edits }: Update): Json {
  const { manager = DEFAULT_MANAGER, subresource = "" } = step;
  const owner = live
    .owners()
    .find((one) => one.manager === manager && one.operation === "Apply" && one.subresource === subresource);
  const owned = extractFields(live.object, owner?.fields ?? NO_FIELDS, resourceType(version.root));
  const stated = edits.map(({ at }) => outsideLists(at));
  return stated.reduce((body, at) => withEdit(body, at, valueAt(edited, at)) as Json, owned);
}

const WRITES = {
  none: ({ edited }: Update) => ({ verb: "replace", body: edited }) as const,
  client: ({ old, edited }: Update) => ({ verb: "patch", body: threeWayPatch(old, edited, old) }) as const,
  server: (update: Update) => ({ verb: "apply", body: appliedBy(update) }) as const,
};

/** One object's life on a server of its own. */
export class History {
  readonly #asking: Asking;
  readonly #version: VersionModel;
  #server: Server;
  #created: Json = null;

  constructor(version: VersionModel, asking: Asking, server = asking.offline.newServer()) {
    this.#asking = asking;
    this.#version = version;
    this.#server = server;
  }

  create(request: Request, { warnings }: Expectation): Answer {
    const object = request.manifest.value as JsonObject;
    const answer = answerTo(request, this.#version, { ...this.#asking, warnings }, (listeners) =>
      deploy(this.#server, { object, apply: request.apply, manager: DEFAULT_MANAGER, ...listeners }),
    );
    this.#created = answer.verdict.object;
    return answer;
  }

  /** Reads the object, edits it, and writes it back. Throws an `InputError` for a step that cannot be taken. */
  take(step: Step): Answer {
    const { source, subresource, apply, manager = DEFAULT_MANAGER, force = apply === "server", warnings } = step;
    const version = this.#versionOf(step);
    const identity = identityOf(version, this.#created);
    const live = this.#server.send({ verb: "get", object: identity });
    if (live.causes[0]) refuse(source, [], `the object cannot be read: ${live.causes[0].message}`);
    const old = subresource === "scale" ? identity : live.object;
    const { manifest, edits } = applyEdits({ value: old, locate: () => source.locate() }, step.edits);
    const edited = manifest.value as JsonObject;
    const target = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"]];
    if (target.some((path) => valueAt(edited, path) !== valueAt(old, path)))
      refuse(source, ["set"], "a step cannot change the name, namespace, kind or apiVersion; it may have a `version`");
    const { verb, body } = WRITES[apply ?? "none"]({ step, version, live, old, edited, edits });
    const object = addressed(body as JsonObject, identity);
    const before = this.#server.fork();
    const answer = answerTo(
      { manifest, edits, old, subresource, apply },
      version,
      { ...this.#asking, warnings },
      (listeners) => {
        const outcome = this.#server.send({ verb, object, subresource, manager, force, ...listeners });
        // A case's `stored` speaks of the object, and not of its Scale.
        if (subresource !== "scale" || outcome.causes.length > 0) return outcome;
        return { ...outcome, object: this.#server.send({ verb: "get", object: identity }).object };
      },
    );
    // The server has stored what only Karpenter's checks refuse.
    if (answer.causes.length > 0) this.#server = before;
    return answer;
  }

  /** What a step would get without its edits. It leaves the object as it is, and adds no coverage. */
  tryUnchanged(step: Step): Answer {
    const trial = new History(this.#version, { offline: this.#asking.offline }, this.#server.fork());
    trial.#created = this.#created;
    return trial.take({ ...step, edits: [] });
  }

  #versionOf({ source, version: name = this.#version.name, subresource }: Step): VersionModel {
    const { crd } = this.#version;
    const served = crd.served.map((one) => one.name);
    const version = crd.served.find((one) => one.name === name);
    if (!version) {
      const advice = didYouMean(name, served) || `; it serves ${served.join(", ")}`;
      return refuse(source, ["version"], `${crd.kind} serves no version ${JSON.stringify(name)}${advice}`);
    }
    if (version !== this.#version && crd.hasConversionWebhook)
      refuse(source, ["version"], `only the conversion webhook knows what this object is in ${name}`);
    if (subresource && !(subresource === "status" ? version.hasStatus : version.scale))
      refuse(source, ["subresource"], `${crd.kind} ${name} has no ${subresource} subresource`);
    return version;
  }
}
