import { type Diagnostic, InputError } from "./diagnostic.ts";

/** Gathers what `InputError`s say while the work goes on, so that one run names every bad input. */
export class InputErrors {
  readonly diagnostics: Diagnostic[] = [];

  /** For a `catch`. Anything but an `InputError` is thrown on. */
  readonly keep = (thrown: unknown): undefined => {
    if (!(thrown instanceof InputError)) throw thrown;
    for (const diagnostic of thrown.diagnostics) this.diagnostics.push(diagnostic);
  };

  /** What the work gives, or nothing if its input was bad. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (thrown) {
      return this.keep(thrown);
    }
  }

  /** A file may have been read twice, so each is said once. */
  throwIfAny(): void {
    const distinct = new Map(this.diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
    if (distinct.size > 0) throw new InputError(...distinct.values());
  }
}

/** `map` that goes on after an `InputError`, and then throws one that says it all. */
export function readEach<T, R>(items: readonly T[], read: (item: T) => R): R[] {
  const errors = new InputErrors();
  const results = items.flatMap((item) => errors.attempt(() => [read(item)]) ?? []);
  errors.throwIfAny();
  return results;
}
