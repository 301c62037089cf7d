import type { Without } from "./define.ts";
import type { ManagedFieldsEntry, ObjectMeta } from "./metadata.ts";

/** Times are typed as `@kubernetes/client-node` types them. In a watch event it leaves them text, so read them through `new Date(…)`. */
interface ListedMeta extends Omit<ObjectMeta, "creationTimestamp" | "deletionTimestamp" | "managedFields"> {
  name: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: Date;
  deletionTimestamp?: Date;
  managedFields?: (Omit<ManagedFieldsEntry, "time"> & { time?: Date })[];
}

/** A `Stored<Kind>` as a client lists, reads or watches it. */
export type Listed<Stored extends { metadata?: ObjectMeta }> = Without<Stored, "metadata"> & { metadata: ListedMeta };
