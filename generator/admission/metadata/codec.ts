import { Timestamp } from "../../cel/values.ts";
import type { JsonObject } from "../../common/json.ts";
import { formatTime, parseTime, RFC3339, SECOND, unixSeconds } from "../../kube/formats/time.ts";
import { DecodeError } from "../wire/copy.ts";
import { ANY, BOOL, type Codec, INT64, list, map, pointer, STRING, struct } from "../wire/decode.ts";

export type OwnerReference = {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
};

export type ManagedFieldsEntry = { manager?: string; operation?: string; fieldsType?: string; subresource?: string };

/** An object's `metadata` once it is decoded: each field has its type, and an empty one is absent. */
export type Metadata = JsonObject & {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  generation?: number | bigint;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number | bigint;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
  managedFields?: ManagedFieldsEntry[];
};

const ZERO_TIME = "0001-01-01T00:00:00Z";

/** A time is kept in UTC, to the second. */
export const TIME: Codec = {
  read: (value) => {
    const time = parseTime(RFC3339, STRING.read(value, 0) as string);
    if (typeof time === "string") throw new DecodeError(time);
    const text = formatTime(new Timestamp(unixSeconds(time) * SECOND));
    return text === ZERO_TIME ? null : text;
  },
  zero: () => undefined,
};

function metadataCodec(): Codec {
  const owner = struct(
    "OwnerReference",
    {
      apiVersion: STRING,
      kind: STRING,
      name: STRING,
      uid: STRING,
      controller: pointer(BOOL),
      blockOwnerDeletion: pointer(BOOL),
    },
    ["apiVersion", "kind", "name", "uid"],
  );
  const managedFields = struct("ManagedFieldsEntry", {
    manager: STRING,
    operation: STRING,
    apiVersion: STRING,
    time: TIME,
    fieldsType: STRING,
    fieldsV1: ANY,
    subresource: STRING,
  });
  return struct("ObjectMeta", {
    name: STRING,
    generateName: STRING,
    namespace: STRING,
    selfLink: STRING,
    uid: STRING,
    resourceVersion: STRING,
    generation: INT64,
    creationTimestamp: TIME,
    deletionTimestamp: TIME,
    deletionGracePeriodSeconds: pointer(INT64),
    labels: map("string", STRING),
    annotations: map("string", STRING),
    ownerReferences: list("v1.OwnerReference", owner),
    finalizers: list("string", STRING),
    managedFields: list("v1.ManagedFieldsEntry", managedFields),
  });
}

export const METADATA: Codec = /* @__PURE__ */ metadataCodec();
