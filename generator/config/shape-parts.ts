import * as z from "zod/mini";

export const name = z.string().check(z.minLength(1));
export const names = z.array(name).check(z.minLength(1));

/** Adds the text that an editor shows for a key. */
export function described<T extends z.ZodMiniType>(shape: T, description: string): T {
  const copy = z.clone(shape, shape._zod.def);
  z.globalRegistry.add(copy, { description });
  return copy;
}

/** A key that may be left out, with its text for an editor. Unlike `described`, it need not copy a shape. */
export function optional<T extends z.ZodMiniType>(shape: T, description: string): z.ZodMiniOptional<T> {
  const key = z.optional(shape);
  z.globalRegistry.add(key, { description });
  return key;
}

export function oneOrMany<T extends z.ZodMiniType>(shape: T): z.ZodMiniUnion<readonly [T, z.ZodMiniArray<T>]> {
  return z.union([shape, z.array(shape).check(z.minLength(1))]);
}

export const replace = optional(z.boolean(), "Overwrite a rule of the same message that crdsmith does not own.");

export const schemaPath = described(
  name,
  "A schema node: [] is a list's items, {} a map's values, ** any number of steps, [\"a.b\"] a name with a dot.",
);
