// Estimates are unsigned 64-bit integers that stop at the largest one.

export const MAX_UINT = 2n ** 64n - 1n;

/** Bounds on the length of a string, or on the number of bytes, items or entries. */
export interface Size {
  min: bigint;
  max: bigint;
}

export const UNKNOWN: Size = { min: 0n, max: MAX_UINT };

export function exactly(size: number | bigint): Size {
  return { min: BigInt(size), max: BigInt(size) };
}

export function saturate(value: bigint): bigint {
  return value > MAX_UINT ? MAX_UINT : value;
}

export function larger(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

export function smaller(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

/** Multiplies as doubles, with their rounding errors, and rounds up. */
export function scale(value: bigint, factor: number): bigint {
  return saturate(BigInt(Math.ceil(Number(value) * factor)));
}

export function sum(a: Size, b: Size): Size {
  return { min: saturate(a.min + b.min), max: saturate(a.max + b.max) };
}

export function product(a: Size, b: Size): Size {
  return { min: saturate(a.min * b.min), max: saturate(a.max * b.max) };
}

export function union(a: Size, b: Size): Size {
  return { min: smaller(a.min, b.min), max: larger(a.max, b.max) };
}
