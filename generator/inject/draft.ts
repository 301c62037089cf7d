import type { Location } from "../common/diagnostic.ts";
import { cloneJson, type Json, type JsonObject, type JsonPath, setOwn, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { Crd } from "../crd/types.ts";

/** Where a value came from: its key or index in the input, or a place in the config. */
type Source = string | number | { config: JsonPath };

/** A CRD under edit. It knows which parts the config put there, so that a finding points at the right file. */
export class Draft implements Located<Crd> {
  readonly value: Crd;
  readonly input: Located<Crd>;
  /** The name of the input file without its extension, for `$(file)`. */
  readonly stem: string;
  readonly #locateInConfig: Located["locate"];
  readonly #keySources = new Map<unknown, Map<string, Source>>();
  readonly #itemSources = new Map<unknown, Source[]>();

  constructor(input: Located<Crd>, locateInConfig: Located["locate"], stem = "") {
    this.value = cloneJson(input.value);
    this.input = input;
    this.stem = stem;
    this.#locateInConfig = locateInConfig;
  }

  get kind(): string {
    return this.input.value.spec.names.kind;
  }

  /** Without `at`, the key is found at its parent, and the items that are added to it at their own places. */
  set(object: JsonObject, key: string, value: Json, at?: JsonPath): void {
    setOwn(object, key, value);
    if (at) this.#keySources.set(object, (this.#keySources.get(object) ?? new Map()).set(key, { config: at }));
  }

  insert(list: Json[], index: number, item: Json, at: JsonPath): void {
    this.#sourcesOf(list).splice(index, 0, { config: at });
    list.splice(index, 0, item);
  }

  removeItem(list: Json[], index: number): void {
    this.#sourcesOf(list).splice(index, 1);
    list.splice(index, 1);
  }

  /** Orders a list by a position for each item. Those with -1 come last. */
  sort(list: Json[], positions: readonly number[]): void {
    const sources = this.#sourcesOf(list);
    const rank = (index: number): number =>
      positions[index] === -1 ? Number.MAX_SAFE_INTEGER : Number(positions[index]);
    const order = [...list.keys()].sort((a, b) => rank(a) - rank(b));
    list.splice(0, list.length, ...order.map((index) => list[index] as Json));
    this.#itemSources.set(
      list,
      order.map((index) => sources[index] as Source),
    );
  }

  readonly locate = (path: JsonPath = [], part?: "key" | "value"): Location => {
    let locate = this.input.locate.bind(this.input);
    let sourcePath: JsonPath = [];
    let node: unknown = this.value;
    for (const step of path) {
      const moved =
        typeof step === "number" ? this.#itemSources.get(node)?.[step] : this.#keySources.get(node)?.get(step);
      if (typeof moved === "object") [locate, sourcePath] = [this.#locateInConfig, moved.config];
      else sourcePath = [...sourcePath, moved ?? step];
      node = valueAt(node, [step]);
    }
    return locate(sourcePath, part);
  };

  #sourcesOf(list: Json[]): Source[] {
    const sources = this.#itemSources.get(list) ?? list.map((_, index) => index);
    this.#itemSources.set(list, sources);
    return sources;
  }
}
