import type { Feature, Kubernetes } from "../../kube/versions.ts";
import { argumentsOf } from "../checker/unify.ts";
import type { Node } from "../core.ts";
import type { Size } from "../cost/size.ts";
import type { CelType } from "../types.ts";
import { CelError, CelObject, NO_SUCH_OVERLOAD, noSuchOverload, type Value } from "../values.ts";

export type Run = (...args: Value[]) => Value;

/** One signature of a function. A method's target is its first parameter. */
export interface Overload extends Options {
  name: string;
  method: boolean;
  params: CelType[];
  result: CelType;
  generic: boolean;
  run: Run;
}

interface Options {
  /** Without one, a call costs 1. */
  price?: Price | undefined;
  /** What a version must have to take it in a new expression. */
  since?: Feature;
  /** What becomes of it from a version on, for stored expressions too. */
  later?: [Feature, Partial<Pick<Overload, "price">> | { run: (...args: never[]) => Value } | "removed"];
  /** Its result differs between versions, so `run` gets the version as one more argument. */
  takesVersion?: boolean;
  /** Reads a text that is costly to read. `run` gets it as a first argument, with a memory for each call in a rule. */
  reader?: (text: string) => unknown;
  /** `run` takes values of any type, and serves every overload of the function. */
  unguarded?: boolean;
}

/** What a call costs, apart from its arguments: before it runs, and when it does. */
export interface Price {
  /** The worst cost and, if it is known, the size of the result. */
  estimate(call: CallSite): { cost: bigint; size?: Size | undefined };
  actual?(first: Value, second: Value): number;
  ofResult?(result: Value): number;
  /** It applies at run time even if the checker could not choose one overload. */
  byName?: boolean;
}

/** A call as the estimator knows it. Arguments go by their index. */
export interface CallSite {
  args: Node[];
  kubernetes: Kubernetes;
  size(index: number): Size;
  computedSize(index: number): Size | undefined;
  /** None if the argument is not known to be a list. */
  itemSize(index: number): Size | undefined;
}

export const A: CelType = { kind: "param", name: "A" };
export const B: CelType = { kind: "param", name: "B" };

function isGeneric(type: CelType): boolean {
  return type.kind === "param" || argumentsOf(type).some(isGeneric);
}

/** `run` may declare the narrow types that `params` promise. */
type Declare = (
  name: string,
  params: CelType[],
  result: CelType,
  run: (...args: never[]) => Value,
  options?: Options,
) => Overload;

function declarer(method: boolean): Declare {
  return (name, params, result, run, options) => {
    const generic = params.some(isGeneric) || isGeneric(result);
    return { name, method, params, result, generic, run: run as Run, ...options };
  };
}

export const func = declarer(false);
export const method = declarer(true);

export function since(feature: Feature, overloads: Overload[]): Overload[] {
  return overloads.map((overload) => ({ ...overload, since: feature }));
}

/** For a signature that the planner carries out itself, or that no value can reach. */
export function unreachable(): CelError {
  return NO_SUCH_OVERLOAD;
}

/** What `bare` gives for a value that the server cannot rebuild. */
export function notConverted(goType: string, text: string): CelError {
  return new CelError(`unsupported conversion to ref.Val: (${goType})${text}`);
}

/** A value of one of Kubernetes' libraries. Comparing it with a value of another type is an error. */
export abstract class LibraryValue extends CelObject {
  abstract sameAs(other: this): boolean;

  /** Its size for pricing. */
  get size(): number {
    return 1;
  }
  /** How it is written, for a report. */
  override toString(): string {
    return this.typeName;
  }
  equals(other: Value): boolean | CelError {
    return other instanceof this.constructor ? this.sameAs(other as this) : noSuchOverload(other);
  }
}
