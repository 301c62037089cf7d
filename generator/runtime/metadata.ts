/** The metadata that an object's author writes. */
export interface WrittenMeta {
  /** Unique for the kind within the namespace. The server needs this or `generateName`. */
  name?: string;
  /** A prefix from which the server makes a unique name, when `name` is absent. */
  generateName?: string;
  namespace?: string;
  labels?: { [key: string]: string };
  annotations?: { [key: string]: string };
  /** The object is deleted only once this list is empty. */
  finalizers?: string[];
  /** The object is collected once all of its owners are gone. */
  ownerReferences?: OwnerReference[];
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  /** At most one owner is the controller. */
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/**
 * RFC 3339 text in a manifest, and a `Date` to `@kubernetes/client-node`. No other type both takes the one and passes
 * for the other.
 */
// biome-ignore lint/suspicious/noExplicitAny: see above.
type Time = any;

/** An object's metadata, with the fields that the server sets. */
export interface ObjectMeta extends WrittenMeta {
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  /** Go programs write `null` for an object that is not stored yet. */
  creationTimestamp?: Time;
  deletionTimestamp?: Time;
  deletionGracePeriodSeconds?: number;
  managedFields?: ManagedFieldsEntry[];
  selfLink?: string;
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: Time;
  fieldsType?: string;
  fieldsV1?: { [key: string]: unknown };
  subresource?: string;
}
