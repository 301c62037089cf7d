import type { JsonPath } from "../common/json.ts";

/** A place in a document, known both by the server's name for it and by its exact path. Both are built on demand. */
export class FieldPointer {
  readonly parent: FieldPointer | undefined;
  readonly step: string | number;
  /** Whether the server writes the step as `[step]`. */
  readonly bracketed: boolean;
  private readonly origin: JsonPath | undefined;

  private constructor(parent: FieldPointer | undefined, step: string | number, bracketed: boolean, origin?: JsonPath) {
    this.parent = parent;
    this.step = step;
    this.bracketed = bracketed;
    this.origin = origin;
  }

  /** A starting point that the server calls `field`, which need not resemble its path. */
  static at(field: string, path: JsonPath): FieldPointer {
    return new FieldPointer(undefined, field, false, path);
  }

  child(name: string): FieldPointer {
    return new FieldPointer(this, name, false);
  }

  /** A list's item or a map's value. */
  entry(key: string | number): FieldPointer {
    return new FieldPointer(this, key, true);
  }

  /** The same field, but with a path that goes on to the part that a cause is about. */
  pointing(...steps: JsonPath): FieldPointer {
    return FieldPointer.at(this.field, [...this.path, ...steps]);
  }

  /** Empty for the root. */
  get field(): string {
    if (!this.parent) return String(this.step);
    const above = this.parent.field;
    if (this.bracketed || this.step === "") return `${above}[${this.step}]`;
    return above ? `${above}.${this.step}` : String(this.step);
  }

  get path(): JsonPath {
    return this.parent ? [...this.parent.path, this.step] : (this.origin ?? []);
  }
}

export const ROOT: FieldPointer = /* @__PURE__ */ FieldPointer.at("", []);
