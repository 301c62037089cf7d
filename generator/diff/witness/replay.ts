import { isRulesNotCheckedNote, type LocatedCause } from "../../admission/index.ts";
import { createServer } from "../../cluster/index.ts";
import { Kind } from "../../cluster/kind.ts";
import { UNKNOWABLE } from "../../cluster/refusal.ts";
import type { Server } from "../../cluster/server.ts";
import type { Outcome } from "../../cluster/types.ts";
import type { JsonPath } from "../../common/json.ts";
import type { CrdModel, VersionModel } from "../../crd/model.ts";
import { startsWith } from "../../crd/path.ts";
import type { ValidationRule } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { History, HistoryRequest, Sides } from "../types.ts";
import { lossText, otherData } from "./other-data.ts";

/** One way in which a request fares worse after the upgrade. */
export interface Fault {
  /**
   * `cause` and `note` refuse it, the second by saying that rules went unchecked. `gone` is for a version or subresource that
   * is not there. `pruned` is data lost with a warning
   * of an unknown field, which kubectl makes a refusal. `data` is any other difference.
   */
  kind: "cause" | "note" | "gone" | "pruned" | "data";
  path: JsonPath;
  text: string;
  rule?: ValidationRule | undefined;
}

/** A history that ends at the request which has the fault. */
export interface Break {
  history: History;
  fault: Fault;
}

export function refusalText({ field, message }: Pick<LocatedCause, "field" | "message">): string {
  return field && field !== "<nil>" ? `${field}: ${message}` : message;
}

/** Ordinary clients send no field that the schema lacks. */
function works({ code, unknownFields }: Outcome): boolean {
  return code < 300 && unknownFields.length === 0;
}

/** Sends histories to two clusters with the old CRD, of which one is upgraded. */
export class Replay {
  readonly #versions: Sides<VersionModel>;
  readonly #start: Server;
  readonly #upgraded: Kind;

  /** If the versions' names differ, the second is kubectl's choice after the upgrade, as the first was before. */
  constructor(versions: Sides<VersionModel>, upgraded: CrdModel, kubernetes: Kubernetes) {
    this.#versions = versions;
    this.#start = createServer(kubernetes, [versions.old.crd]);
    this.#upgraded = new Kind(upgraded);
  }

  /** The first fault that passes a test, with as few requests as lead to it. Those that never work are left out. */
  findBreak(candidate: History, isBlamed: (fault: Fault) => boolean): Break | undefined {
    let found = this.#play(candidate, isBlamed);
    for (let index = (found?.history.length ?? 0) - 2; found && index > 0; index--) {
      const { history, fault }: Break = found;
      if (history[index] === "upgrade" || index >= history.length - 1) continue;
      found = this.#play(history.toSpliced(index, 1), (one) => one.kind === fault.kind && isBlamed(one)) ?? found;
    }
    return found;
  }

  /** Whether all of a history works. After the upgrade, that says nothing of its data. */
  allows(history: History): boolean {
    const server = this.#start.fork();
    let isUpgraded = false;
    return history.every((step) => {
      if (step !== "upgrade") return works(server.send(isUpgraded ? this.#redirected(step) : step));
      server.serve(this.#upgraded);
      isUpgraded = true;
      return true;
    });
  }

  #play(candidate: History, isBlamed: (fault: Fault) => boolean): Break | undefined {
    let control = this.#start.fork();
    let upgraded: Server | undefined;
    const history: History = [];
    for (const step of candidate) {
      if (step === "upgrade") {
        upgraded = control.fork();
        upgraded.serve(this.#upgraded);
        history.push(step);
        continue;
      }
      const attempt = control.fork();
      const expected = attempt.send(step);
      // Without its first request a history has no object.
      if (!works(expected) && history.every((one) => one === "upgrade")) return undefined;
      if (!works(expected)) continue;
      control = attempt;
      history.push(step);
      const answer = upgraded?.send(this.#redirected(step));
      if (!answer || answer.code === UNKNOWABLE) continue;
      const faults = this.#faultsOf(step, { old: expected, next: answer });
      const fault = faults.find(isBlamed);
      // The note says nothing of why the request is refused.
      if (fault) return { history, fault: fault.kind === "note" ? { ...fault, text: faults[0]?.text ?? "" } : fault };
      if (answer.code >= 300) return undefined;
    }
    return undefined;
  }

  /** A manifest names its version. kubectl picks one itself to read, edit, patch, label, scale or delete. */
  #redirected(request: HistoryRequest): HistoryRequest {
    const { old, next } = this.#versions;
    const { verb, object } = request;
    const isChosen =
      old.name !== next.name && object.apiVersion === old.apiVersion && !["create", "apply"].includes(verb);
    return isChosen ? { ...request, object: { ...object, apiVersion: next.apiVersion } } : request;
  }

  #faultsOf({ verb, subresource }: HistoryRequest, { old, next }: Sides<Outcome>): Fault[] {
    if (next.code >= 300) {
      return next.causes.map((cause) => ({
        kind: next.code === 404 ? "gone" : isRulesNotCheckedNote(cause) ? "note" : "cause",
        path: cause.path,
        text: refusalText(cause),
        rule: cause.rule,
      }));
    }
    if (verb === "delete") return [];
    const crds = { old: this.#versions.old.crd, next: this.#upgraded.crd };
    const found = otherData({ old: old.object, next: next.object }, crds);
    // A Scale has 0 for a count that is not set, which a new default may fill.
    return found
      .filter(({ before }) => subresource !== "scale" || before)
      .map(({ path, before, after }): Fault => {
        const unknown = next.unknownFields.find((field) => startsWith(path, field.path));
        return unknown
          ? { kind: "pruned", path, text: `${unknown.field}: unknown field` }
          : { kind: "data", path, text: lossText(path, before, after) };
      });
  }
}
