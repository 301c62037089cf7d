import type { Judge, ValidateOptions } from "../../admission/types.ts";
import { type Json, stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { CrdModel } from "../../crd/model.ts";

/** A manifest with the request that sends it. */
export interface Sent extends Located {
  request: ValidateOptions;
}

/** The manifests of the file that is being read. Two of one name are two requests, and the second meets the first. */
export class FileHistory {
  readonly #judge: Judge;
  #file: string | undefined;
  readonly #latest = new Map<string, Sent>();

  constructor(judge: Judge) {
    this.#judge = judge;
  }

  /** Notes a manifest, and gives it the request that follows its latest namesake's, if it has one. */
  follow(file: string, { group, kind, isNamespaced }: CrdModel, sent: Sent): Sent | undefined {
    if (file !== this.#file) this.#latest.clear();
    this.#file = file;
    const name = stringAt(sent.value, ["metadata", "name"]);
    if (!name) return undefined;
    const namespaceOf = (object: unknown): Json | undefined => stringAt(object, ["metadata", "namespace"]);
    const namespace = isNamespaced ? namespaceOf(sent.value) || namespaceOf(sent.request.old) || "default" : "";
    const key = `${name}/${namespace}/${kind}.${group}`;
    const earlier = this.#latest.get(key);
    this.#latest.set(key, sent);
    // Names seldom repeat, so what a request leaves is worked out only now.
    if (earlier) sent.request = this.#judge.after(earlier.value, earlier.request);
    return earlier;
  }
}
