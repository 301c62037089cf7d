import * as z from "zod/mini";

export const name = z.string().check(z.minLength(1));

/** Adds the text that an editor shows for a key. */
export function described<T extends z.ZodMiniType>(shape: T, description: string): T {
  return shape.check(z.describe(description));
}

export function oneOrMany<T extends z.ZodMiniType>(shape: T): z.ZodMiniUnion<readonly [T, z.ZodMiniArray<T>]> {
  return z.union([shape, z.array(shape).check(z.minLength(1))]);
}

export const replace = described(
  z.optional(z.boolean()),
  "Overwrite a rule of the same message that crdsmith does not own.",
);

export const schemaPath = described(
  name,
  "A schema node: [] is a list's items, {} a map's values, [\"a.b\"] a name with a dot.",
);
