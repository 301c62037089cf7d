import type { Json } from "../../common/json.ts";
import { GoStruct, goJson, showValue } from "../../kube/go-print.ts";
import { invalid, notSupported, required, tooLong, tooMany, typeInvalid } from "../causes.ts";
import { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";

/**
 * The causes that schema keywords give, in the words of the OpenAPI validator. It names a value by a dotted path of
 * its own, which starts where the validation does.
 */
export class KeywordCauses {
  /** Alternatives and ratcheting take back what they had added. */
  readonly causes: LocatedCause[] = [];
  private readonly origin: FieldPointer;

  constructor(origin: FieldPointer) {
    this.origin = origin;
  }

  wrongType(pointer: FieldPointer, expected: string, found: string): void {
    const detail = `${this.nameOf(pointer)} in body must be of type ${expected}: ${showValue(found)}`;
    this.causes.push(typeInvalid(this.fieldAt(pointer), found, detail));
  }

  should(pointer: FieldPointer, value: Json | GoStruct, complaint: string): void {
    this.causes.push(invalid(this.fieldAt(pointer), value, `${this.nameOf(pointer)} in body should ${complaint}`));
  }

  uselessFactor(pointer: FieldPointer, factor: string): void {
    const detail = `factor MultipleOf declared for ${this.nameOf(pointer)} must be positive: ${factor}`;
    this.causes.push(invalid(this.fieldAt(pointer), new GoStruct(factor), detail));
  }

  notAllowed(pointer: FieldPointer, value: Json, allowed: readonly Json[]): void {
    const shown = allowed.map((one) => (typeof one === "string" ? one : goJson(one)));
    this.causes.push(notSupported(this.fieldAt(pointer), value, shown));
  }

  tooLong(pointer: FieldPointer, limit: number | bigint): void {
    this.causes.push(tooLong(this.fieldAt(pointer), limit));
  }

  tooMany(pointer: FieldPointer, actual: number, limit: number | bigint): void {
    this.causes.push(tooMany(this.fieldAt(pointer), actual, limit));
  }

  missing(pointer: FieldPointer, key: string): void {
    this.causes.push(required(this.fieldAt(pointer.entry(key))));
  }

  forbiddenKey(pointer: FieldPointer, key: string): void {
    const detail = `${this.nameOf(pointer)}.${key} in body is a forbidden property`;
    this.causes.push(invalid(this.fieldAt(pointer).pointing(key), key, detail));
  }

  combination(pointer: FieldPointer, complaint: string): void {
    this.withoutField(pointer, `${showValue(this.nameOf(pointer))} must ${complaint}`);
  }

  outOfRange(pointer: FieldPointer, subject: string, range: string): void {
    this.withoutField(pointer, `${subject} value must be of type ${range} in ${this.nameOf(pointer)}`);
  }

  /** The server gives these no field but the starting one. */
  private withoutField(pointer: FieldPointer, detail: string): void {
    this.causes.push(invalid(FieldPointer.at(this.origin.field, pointer.path), "", detail));
  }

  private nameOf(pointer: FieldPointer): string {
    if (pointer === this.origin || !pointer.parent) return "";
    const above = this.nameOf(pointer.parent);
    if (typeof pointer.step === "number") return `${above}[${pointer.step}]`;
    return above || pointer.bracketed ? `${above}.${pointer.step}` : pointer.step;
  }

  private fieldAt(pointer: FieldPointer): FieldPointer {
    const name = this.nameOf(pointer).replace(/^\./, "");
    return FieldPointer.at((name ? this.origin.child(name) : this.origin).field, pointer.path);
  }
}
