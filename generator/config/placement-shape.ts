import * as z from "zod/mini";

export const placementShape = z.strictObject({
  policies: z.optional(z.array(z.unknown())),
  workloads: z.optional(z.record(z.string(), z.unknown())),
});

export type PlacementConfig = z.infer<typeof placementShape>;
