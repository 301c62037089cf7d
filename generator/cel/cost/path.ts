/**
 * A path into the schema, kept as a Go slice is. The server extends paths with `append`, so two paths that grow from
 * one with room to spare share their next step, and the later one overwrites it. Its estimates show this: in
 * `self.a.all(x, x.b.all(y, y == x.c))` the inner loop is priced by the size of `c`.
 */
export interface Path {
  readonly store: string[];
  readonly length: number;
}

export function extend(path: Path | undefined, step: string): Path {
  if (!path) return { store: [step], length: 1 };
  const { length } = path;
  // The capacity doubles, so a path is full when its length is a power of two.
  const store = (length & (length - 1)) === 0 ? path.store.slice(0, length) : path.store;
  store[length] = step;
  return { store, length: length + 1 };
}

export function stepsOf({ store, length }: Path): string[] {
  return store.slice(0, length);
}
