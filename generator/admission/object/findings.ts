import type { Json } from "../../common/json.ts";
import { invalid, notSupported, required, tooLong, tooMany, typeInvalid } from "../causes.ts";
import { Place } from "../place.ts";
import type { LocatedCause } from "../types.ts";
import { GoStruct, goJson, showValue } from "../wire/show.ts";

/**
 * The causes that schema keywords give, in the words of the OpenAPI validator. It names a value by a dotted path of
 * its own, which starts where the validation does.
 */
export class Findings {
  /** Alternatives and ratcheting take back what they had added. */
  readonly causes: LocatedCause[] = [];
  private readonly origin: Place;

  constructor(origin: Place) {
    this.origin = origin;
  }

  wrongType(place: Place, expected: string, found: string): void {
    const detail = `${this.nameOf(place)} in body must be of type ${expected}: ${showValue(found)}`;
    this.causes.push(typeInvalid(this.fieldAt(place), found, detail));
  }

  should(place: Place, value: Json, complaint: string): void {
    this.causes.push(invalid(this.fieldAt(place), value, `${this.nameOf(place)} in body should ${complaint}`));
  }

  uselessFactor(place: Place, factor: string): void {
    const detail = `factor MultipleOf declared for ${this.nameOf(place)} must be positive: ${factor}`;
    this.causes.push(invalid(this.fieldAt(place), new GoStruct(factor), detail));
  }

  notAllowed(place: Place, value: Json, allowed: readonly Json[]): void {
    const shown = allowed.map((one) => (typeof one === "string" ? one : goJson(one)));
    this.causes.push(notSupported(this.fieldAt(place), value, shown));
  }

  tooLong(place: Place, limit: number | bigint): void {
    this.causes.push(tooLong(this.fieldAt(place), limit));
  }

  tooMany(place: Place, actual: number, limit: number | bigint): void {
    this.causes.push(tooMany(this.fieldAt(place), actual, limit));
  }

  missing(place: Place, key: string): void {
    this.causes.push(required(this.fieldAt(place.entry(key))));
  }

  forbiddenKey(place: Place, key: string): void {
    const detail = `${this.nameOf(place)}.${key} in body is a forbidden property`;
    this.causes.push(invalid(this.fieldAt(place).pointing(key), key, detail));
  }

  /** The server gives the verdict of `allOf` and its like no field but the starting one. */
  combination(place: Place, complaint: string): void {
    const detail = `${showValue(this.nameOf(place))} must ${complaint}`;
    this.causes.push(invalid(Place.at(this.origin.field, place.path), "", detail));
  }

  private nameOf(place: Place): string {
    if (place === this.origin || !place.parent) return "";
    const above = this.nameOf(place.parent);
    if (typeof place.step === "number") return `${above}[${place.step}]`;
    return above || place.bracketed ? `${above}.${place.step}` : place.step;
  }

  private fieldAt(place: Place): Place {
    const name = this.nameOf(place).replace(/^\./, "");
    return Place.at((name ? this.origin.child(name) : this.origin).field, place.path);
  }
}
