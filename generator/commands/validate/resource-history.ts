import type { Judge, ValidateOptions } from "../../admission/types.ts";
import { stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { CrdModel } from "../../crd/model.ts";
import type { Manifest } from "../../yaml/manifests.ts";

/** A manifest with the request that sends it. */
export interface Sent extends Located {
  request: ValidateOptions;
}

const NAME = ["metadata", "name"];
const NAMESPACE = ["metadata", "namespace"];

const keeping = (manifest: Located) => (): Located => manifest;

/** The manifests of the file that is being read. Two of one name are two requests, and the second meets the first. */
export class FileHistory {
  readonly #judge: Pick<Judge, "after">;
  /** One that comes again in another form is the same request, and no update of itself. */
  #last: { manifest: Manifest; earlier?: Located | undefined; request?: ValidateOptions } | undefined;
  /** Names seldom repeat, so a manifest is read again, and what it leaves is worked out, only when one does. */
  readonly #latest = new Map<string, { read: () => Located; request: ValidateOptions }>();

  constructor(judge: Pick<Judge, "after">) {
    this.#judge = judge;
  }

  /** Notes a manifest. If it has an earlier namesake, it gets the request that follows that one, which is returned. */
  follow(manifest: Manifest, { group, kind, isNamespaced }: CrdModel, sent: Sent): Located | undefined {
    const { document, path } = manifest;
    const last = this.#last;
    if (last?.manifest.document === document && last.manifest.path === path) {
      if (last.earlier && last.request) sent.request = last.request;
      return last.earlier;
    }
    if (document.file !== last?.manifest.document.file) this.#latest.clear();
    this.#last = { manifest };
    const { value, request } = sent;
    const name = stringAt(value, NAME);
    if (!name) return undefined;
    const namespace = isNamespaced ? stringAt(value, NAMESPACE) || stringAt(request.old, NAMESPACE) || "default" : "";
    const key = `${name}/${namespace}/${kind}.${group}`;
    const latest = this.#latest.get(key);
    const earlier = latest?.read();
    if (latest) sent.request = this.#judge.after(earlier?.value, latest.request);
    const read = !latest && value === document.value ? document.bookmark() : keeping(sent);
    this.#latest.set(key, { read, request: sent.request });
    this.#last = { manifest, earlier, request: sent.request };
    return earlier;
  }
}
