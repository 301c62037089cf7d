interface Layer<T> {
  /** `undefined` hides what is below. */
  readonly entries: Map<string, T | undefined>;
  readonly below: Layer<T> | undefined;
  readonly depth: number;
}

/** Beyond this, a fork copies the entries, to keep look-ups short. */
const MAX_DEPTH = 16;

const layerOver = <T>(below: Layer<T> | undefined, entries = new Map<string, T | undefined>()): Layer<T> => ({
  entries,
  below,
  depth: (below?.depth ?? 0) + 1,
});

/** A map that is copied in constant time: both copies write to a layer of their own, over those that they share. */
export class ForkableMap<T> {
  #top: Layer<T>;

  constructor(shared?: Layer<T>) {
    this.#top = layerOver(shared);
  }

  get(key: string): T | undefined {
    for (let layer: Layer<T> | undefined = this.#top; layer; layer = layer.below) {
      if (layer.entries.has(key)) return layer.entries.get(key);
    }
    return undefined;
  }

  /** `undefined` deletes. */
  set(key: string, value: T | undefined): void {
    if (value === undefined && !this.#top.below) this.#top.entries.delete(key);
    else this.#top.entries.set(key, value);
  }

  values(): T[] {
    return [...this.#flattened().values()].filter((value) => value !== undefined);
  }

  fork(): ForkableMap<T> {
    if (this.#top.depth > MAX_DEPTH) this.#top = layerOver(undefined, this.#flattened());
    if (this.#top.entries.size > 0) this.#top = layerOver(this.#top);
    return new ForkableMap(this.#top.below);
  }

  #flattened({ entries, below } = this.#top): Map<string, T | undefined> {
    return below ? new Map([...this.#flattened(below), ...entries]) : entries;
  }
}
